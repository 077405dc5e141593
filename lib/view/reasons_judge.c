/* The judge's part of an answer, which is all on the event. The gates are those of hook-judge(1).
 */
#include "view/reasons.h"

#include "base/text.h"
#include "ledger/query.h"
#include "ledger/store.h"
#include "stats/spell.h"
#include "view/money.h"

static const struct gate_words {
    const char *gate;
    const char *status; /* NULL for any. */
    const char *passed;
    const char *held;
} gate_words[] = {
    {"heartbeat", NULL, "", "It is only a sign of life"},
    {"pruned", NULL, "", "It came again after it had been pruned"},
    {"late", "firing", "", "It arrived after its own recovery"},
    {"late", NULL, "", "It is the recovery of an earlier episode"},
    {"repeat", "firing", "It is new, or graver than before",
     "Its episode was already open, and its level had not risen"},
    {"repeat", NULL, "Its recovery had not been told yet", "Its recovery had already been told"},
    {"silenced", NULL, "No silence or window matched it", "It was silenced"},
    {"inhibited", NULL, "Nothing that inhibits it was firing", "It was inhibited"},
    {"flapping", NULL, "No flapping held it back",
     "It was flapping, so its ups and downs are held until it settles"},
    {"acked", NULL, "", "Someone had already acknowledged it"},
    {"quiet", NULL, "The verdict did not ask for quiet", "The model said that it need wake nobody"},
    {"unseen", NULL, "People had been told of its firing", "Nobody had been told of its firing"},
    {"one-off", NULL, "Its sender does send recoveries",
     "Nobody waits for the end of such an alert"},
};

static const char *words_for(const json_t *event, const char *gate, bool held) {
    for (const struct gate_words *row = gate_words; row < gate_words + COUNT(gate_words); row++) {
        if (text_is(row->gate, gate) &&
            (row->status == NULL || field_is(event, "status", row->status)))
            return held ? row->held : row->passed;
    }
    return held ? "This gate held it" : "This gate let it by";
}

/* Who held it: a window by its name, a silence by its id, or an inhibitor by its episode. */
static bool add_holder(struct ledger *ledger, const json_t *gate, struct buffer *text,
                       struct error *error) {
    const char *by = field_text(gate, "by");
    json_auto_t *silence = NULL;
    json_auto_t *inhibitor = NULL;
    struct spell spell;
    if (*by == '\0')
        return true;
    if (!store_load(ledger, "silence", by, &silence, error) ||
        !spell_load(ledger, by, &spell, error) ||
        !query_at(ledger, spell.firing, &inhibitor, error))
        return false;
    if (silence != NULL)
        buffer_printf(text, " by %s, with %s", field_text(silence, "owner"),
                      field_text(silence, "matchers"));
    else if (inhibitor != NULL)
        buffer_printf(text, " by \"%s\"", field_text(inhibitor, "title"));
    else
        buffer_printf(text, " by %s", by);
    if (*field_text(gate, "until") != '\0')
        buffer_printf(text, ", until %s", field_text(gate, "until"));
    if (*field_text(silence, "reason") != '\0')
        buffer_printf(text, " (%s)", field_text(silence, "reason"));
    return true;
}

static bool add_gate(const struct reasons *reasons, const json_t *gate, struct error *error) {
    const bool held = field_is(gate, "result", "held");
    const char *name = field_text(gate, "gate"), *by = field_text(gate, "by");
    AUTO_BUFFER text = {0};
    buffer_add_text(&text, words_for(reasons->event, name, held));
    if (!add_holder(reasons->ledger, gate, &text, error))
        return false;
    reasons_add(reasons,
                (struct step){"gate", name, held ? "held" : "pass", held ? "waiting" : "good",
                              *by != '[' ? by : NULL},
                "%s.", text.data);
    if (held)
        reasons_answer(reasons, false, "Not paged. %s.", text.data);
    return true;
}

static void add_verdict(const struct reasons *reasons) {
    static const char *const routes[][2] = {
        {"ai", "The model judged it"},
        {"reuse", "The model had lately judged the same condition"},
        {"rule-reuse", "The model had lately judged the same rule"},
        {"recovery", "Its firing was judged"},
        {"rule", "By the sender's level and a few phrases, it is"}};
    const json_t *verdict = json_object_get(reasons->event, "verdict");
    const char *route = field_text(verdict, "route"), *lead = "It was judged";
    for (size_t i = 0; i < COUNT(routes); i++)
        lead = text_is(routes[i][0], route) ? routes[i][1] : lead;
    json_auto_t *cost = money_of(verdict);
    AUTO_BUFFER text = {0};
    buffer_printf(&text, "%s %s.", lead, field_text(verdict, "importance"));
    if (text_is(route, "ai"))
        buffer_printf(&text, " Cost: %s.", field_text(cost, "text"));
    if (*field_text(verdict, "degraded") != '\0')
        buffer_printf(&text, " No model's answer was used: %s.", field_text(verdict, "degraded"));
    else if (!text_is(route, "recovery") && *field_text(verdict, "summary") != '\0' &&
             !field_is(verdict, "summary", field_text(reasons->event, "title")))
        buffer_printf(&text, " It said: %s", field_text(verdict, "summary"));
    if (json_object_get(verdict, "overruled") != NULL)
        buffer_add_text(&text, " The model would have lowered or held it, and was overruled.");
    reasons_add(reasons,
                (struct step){"verdict", route, field_text(verdict, "importance"), "plain",
                              field_text(verdict, "from")},
                "%s", text.data);
}

static void add_arrival(const struct reasons *reasons) {
    const json_t *event = reasons->event;
    const struct step step = {"received", field_text(event, "source"), field_text(event, "status"),
                              "plain", field_text(event, "receipt")};
    if (json_is_true(json_object_get(event, "raised")))
        reasons_add(reasons, step, "The judge raised it at %s. %s", field_text(event, "at"),
                    field_text(event, "notice"));
    else
        reasons_add(reasons, step, "It came at %s, as %s.", field_text(event, "at"),
                    field_text(event, "level"));
}

bool reasons_of_judge(const struct reasons *reasons, struct error *error) {
    const json_t *gates = json_object_get(reasons->event, "gates");
    const char *held = field_text(reasons->event, "held");
    bool verdict_due = json_object_get(reasons->event, "verdict") != NULL;
    add_arrival(reasons);
    if (!verdict_due && *held == '\0')
        reasons_add(reasons, (struct step){"verdict", "none", "skipped", "none", NULL},
                    "It did not go through hook-judge.");
    if (*held != '\0')
        reasons_answer(reasons, false, "Not paged. %s.", words_for(reasons->event, held, true));
    for (size_t i = 0; i < json_array_size(gates); i++) {
        const json_t *gate = json_array_get(gates, i);
        if (verdict_due && field_is(gate, "gate", "quiet")) {
            add_verdict(reasons);
            verdict_due = false;
        }
        if (!add_gate(reasons, gate, error))
            return false;
    }
    if (verdict_due && *held == '\0')
        add_verdict(reasons);
    return true;
}
