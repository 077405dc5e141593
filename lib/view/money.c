#include "view/money.h"

#include "json/field.h"

/* A verdict costs a fiftieth of a cent, which must not be rounded to nothing. */
static char *say_dollars(double usd) {
    if (usd > 0 && usd < 0.00005)
        return xformat("$%.9f", usd);
    return xformat("$%.*f", usd <= 0 ? 0 : usd < 0.1 ? 4 : 2, usd);
}

json_t *money_new(double usd, int64_t calls, int64_t unpriced) {
    const bool unknown = unpriced > 0 && usd <= 0;
    AUTO_FREE char *dollars = say_dollars(usd);
    AUTO_FREE char *text = xformat("%s%s", unpriced > 0 ? "at least " : "", dollars);
    return json_pack("{s:o, s:I, s:I, s:s}", "usd", unknown ? json_null() : json_real(usd), "calls",
                     (json_int_t)calls, "unpriced", (json_int_t)unpriced, "text",
                     unknown ? "unknown" : text);
}

json_t *money_of(const json_t *priced) {
    const json_t *cost = json_object_get(priced, "cost_usd");
    return money_new(json_number_value(cost), 1, !json_is_number(cost));
}

bool money_spent(struct ledger *ledger, const char *who, struct period period, json_t **money,
                 struct error *error) {
    struct amount priced, unpriced;
    if (!stats_total(ledger, MEASURE_SPEND, who, period, &priced, error) ||
        !stats_total(ledger, MEASURE_UNPRICED, who, period, &unpriced, error))
        return false;
    *money = money_new(priced.usd, priced.count + unpriced.count, unpriced.count);
    return true;
}
