#include "model/budget.h"

#include "ledger/sql.h"

#define DEFAULT_USD 5.0
#define DEFAULT_TOKENS INT64_C(2000000)
#define NANODOLLARS 1e9
#define KEPT_BEYOND_WINDOW (31 * DAY) /* In case the window is made longer. */

/* A call counts in money if its model has a price, and otherwise in tokens. */
static const char *const migrations[] = {
    "CREATE TABLE spending (number INTEGER PRIMARY KEY AUTOINCREMENT, at INTEGER NOT NULL,"
    "  nanodollars INTEGER NOT NULL, tokens INTEGER NOT NULL);"
    "CREATE INDEX spending_by_time ON spending (at, nanodollars, tokens);",
};

bool budget_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"budget", migrations, COUNT(migrations)};
    return ledger_require(ledger, &schema, error);
}

static int64_t nanodollars(const struct model *model, struct usage usage) {
    const double cost = model_cost(model, usage) * NANODOLLARS + 0.5;
    return cost < 1e15 ? (int64_t)cost : INT64_C(1000000000000000);
}

static int64_t tokens(const struct model *model, struct usage usage) {
    return model->priced ? 0 : usage_tokens(usage);
}

static int64_t window_of(const struct model *model) {
    return config_duration(config_find(model->section->config, "budget", ""), "window", DAY);
}

bool budget_fits(struct ledger *ledger, const struct model *model, struct usage worst,
                 bool *fitting, struct error *shortfall, struct error *error) {
    const int64_t window = window_of(model);
    const struct config_section *budget = config_find(model->section->config, "budget", "");
    const double most_usd = config_amount(budget, "usd", DEFAULT_USD);
    const int64_t most_tokens = config_number(budget, "tokens", DEFAULT_TOKENS);
    AUTO_ROWS rows =
        sql_query(ledger, "SELECT sum(nanodollars), sum(tokens) FROM spending WHERE at > ?", "i",
                  clock_now() - window);
    rows_next(&rows);
    const int64_t money = nanodollars(model, worst);
    if (model->priced) {
        *fitting = money == 0 || (double)(rows_integer(&rows, 0) + money) <= most_usd * NANODOLLARS;
        error_set(shortfall, EX_TEMPFAIL, "the budget of $%g in %s has no room for another call",
                  most_usd, duration_format(window).text);
    } else {
        *fitting = rows_integer(&rows, 1) + tokens(model, worst) <= most_tokens;
        error_set(shortfall, EX_TEMPFAIL,
                  "the budget of %lld tokens in %s has no room for another call",
                  (long long)most_tokens, duration_format(window).text);
    }
    return rows_end(&rows, error);
}

bool budget_reserve(struct ledger *ledger, const struct model *model, struct usage worst,
                    int64_t *reservation, struct error *shortfall, struct error *error) {
    bool fitting = false;
    *reservation = 0;
    if (!ledger_begin(ledger, error) ||
        !budget_fits(ledger, model, worst, &fitting, shortfall, error))
        return false;
    if (!fitting)
        return true;
    if (!sql_write(ledger, error, "DELETE FROM spending WHERE at < ?", "i",
                   clock_now() - window_of(model) - KEPT_BEYOND_WINDOW) ||
        !sql_write(ledger, error, "INSERT INTO spending VALUES (NULL, ?, ?, ?)", "iii", clock_now(),
                   nanodollars(model, worst), tokens(model, worst)))
        return false;
    *reservation = sql_last_row(ledger);
    return true;
}

bool budget_settle(struct ledger *ledger, const struct model *model, int64_t reservation,
                   struct usage used, struct error *error) {
    return sql_write(ledger, error,
                     "UPDATE spending SET nanodollars = ?, tokens = ? WHERE number = ?", "iii",
                     nanodollars(model, used), tokens(model, used), reservation);
}
