/* What each kind of record counts for. The definitions are in hook-ledger(1), under stats. */
#include "stats/batch.h"

#include "base/text.h"
#include "ledger/store.h"
#include "record/level.h"

static struct sum *add_by(struct batch *batch, enum measure measure, const struct node *name) {
    AUTO_FREE char *text = node_is(name, NODE_STRING) ? node_text(name) : NULL;
    return batch_add(batch, measure, text != NULL ? text : "");
}

static void count_event(struct batch *batch, const struct record *event) {
    const struct node *root = event->root, *verdict = node_get(root, "verdict"),
                      *rule = node_get(root, "rule"), *held = node_get(root, "held");
    if (verdict == NULL || node_equals(held, "heartbeat"))
        return;
    add_by(batch, MEASURE_VERDICTS, node_get(verdict, "route"));
    if (!node_equals(node_get(root, "status"), "firing"))
        return;
    if (!node_is(rule, NODE_STRING) || rule->length == 0)
        rule = node_get(root, "source");
    add_by(batch, MEASURE_ALERTS, rule);
    if (node_is(held, NODE_STRING))
        add_by(batch, MEASURE_HELD, held);
    else
        add_by(batch, MEASURE_PAGES, rule);
    if (!node_equals(held, "repeat") &&
        node_equals(node_get(root, "episode"), id_derive(event->id.text, "episode").text))
        add_by(batch, MEASURE_EPISODES, rule);
}

static void count_call(struct batch *batch, const struct record *call) {
    const struct node *who = node_get(call->root, "who");
    const int64_t price = spell_price(call->root);
    if (!node_is(node_get(call->root, "model"), NODE_STRING))
        batch_add(batch, MEASURE_TOOL_CALLS,
                  node_is(node_get(call->root, "refused"), NODE_TRUE) ? "refused" : "ran");
    else if (price >= 0)
        add_by(batch, MEASURE_SPEND, who)->nanodollars += price;
    else
        add_by(batch, MEASURE_UNPRICED, who);
}

static void count_delivery(struct batch *batch, const struct record *delivery) {
    add_by(batch, MEASURE_DELIVERIES, node_get(delivery->root, "state"));
    if (node_equals(node_get(delivery->root, "state"), "sent"))
        add_by(batch, MEASURE_INTERRUPTIONS, node_get(delivery->root, "card_kind"));
}

static void count_report(struct batch *batch, const struct record *report) {
    if (node_get(report->root, "part_of") != NULL)
        return;
    add_by(batch, MEASURE_REPORTS, node_get(report->root, "outcome"));
    if (spell_lost_a_call(report->root))
        batch_add(batch, MEASURE_UNPRICED, "probe");
}

static void count_ruling(struct batch *batch, const struct record *ruling) {
    if (node_is(node_get(ruling->root, "inferred"), NODE_TRUE))
        batch_add(batch, MEASURE_RULINGS, "inferred");
    else if (node_is(node_get(ruling->root, "regret"), NODE_TRUE))
        batch_add(batch, MEASURE_RULINGS, "regret");
    else
        add_by(batch, MEASURE_RULINGS, node_get(ruling->root, "ruling"));
}

static void count_verification(struct batch *batch, const struct record *verification) {
    const struct node *held = node_get(verification->root, "held");
    if (node_is(node_get(verification->root, "provisional"), NODE_TRUE))
        return;
    batch_add(batch, MEASURE_FIXES,
              node_is(held, NODE_TRUE)    ? "held"
              : node_is(held, NODE_FALSE) ? "did_not_hold"
                                          : "not_proved");
}

/* A verdict that is used again saves what it cost the first time. */
static bool count_saving(struct batch *batch, const struct record *event, struct error *error) {
    const struct node *verdict = node_get(event->root, "verdict"),
                      *route = node_get(verdict, "route"), *from = node_get(verdict, "from");
    if (!node_is(from, NODE_STRING) || node_equals(node_get(event->root, "held"), "heartbeat") ||
        !(node_equals(route, "reuse") || node_equals(route, "rule-reuse")))
        return true;
    AUTO_FREE char *payer = node_text(from);
    if (json_object_get(batch->prices, payer) == NULL) {
        AUTO_BUFFER line = {0};
        AUTO_SCANNER scanner = {0};
        if (!store_load_line(batch->ledger, "event", payer, &line, error))
            return false;
        const bool found = scan_whole(&scanner, buffer_text(&line), line.length) == NULL;
        field_set_integer(batch->prices, payer,
                          found ? spell_price(node_get(scanner.nodes, "verdict")) : -1);
    }
    const int64_t price = field_integer(batch->prices, payer);
    batch_add(batch, MEASURE_SAVED, price >= 0 ? "priced" : "unpriced")->nanodollars +=
        price > 0 ? price : 0;
    return true;
}

bool measure_record(struct batch *batch, const struct record *record, struct error *error) {
    static const struct {
        const char *kind;
        void (*count)(struct batch *batch, const struct record *record);
    } counters[] = {
        {"event", count_event},   {"call", count_call},     {"delivery", count_delivery},
        {"report", count_report}, {"ruling", count_ruling}, {"verification", count_verification},
    };
    for (size_t i = 0; i < COUNT(counters); i++) {
        if (text_is(counters[i].kind, record->kind))
            counters[i].count(batch, record);
    }
    return !text_is(record->kind, "event") || count_saving(batch, record, error);
}

static enum level level_in(const struct node *name) {
    AUTO_FREE char *text = node_is(name, NODE_STRING) ? node_text(name) : xstrdup("");
    return level_from_name(text, LEVEL_MEDIUM);
}

void measure_change(struct batch *batch, const struct record *record, enum spell_state was,
                    const struct spell *spell) {
    if (spell->state == was || spell->firing == 0)
        return;
    if (spell->state == SPELL_OPEN) {
        AUTO_FREE char *pair = xformat(
            "%s %s", level_name(level_in(node_get(record->root, "level"))),
            level_name(level_in(node_get(node_get(record->root, "verdict"), "importance"))));
        batch_add(batch, MEASURE_LEVELS, pair);
    } else {
        batch_add(batch, MEASURE_ENDINGS,
                  spell->state == SPELL_EXPIRED          ? "expired"
                  : (spell->marks & SPELL_ATTENDED) != 0 ? "with_a_person"
                                                         : "without_a_person");
    }
}
