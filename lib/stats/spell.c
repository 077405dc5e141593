#include "stats/spell.h"

#include "base/text.h"

#include <stdlib.h>

enum { MOST_USD = 1000 * 1000 };

struct spell spell_from_row(const struct rows *rows) {
    struct spell spell = {.number = rows_integer(rows, 0),
                          .id = id_from(rows_text(rows, 1)),
                          .state = (enum spell_state)rows_integer(rows, 2),
                          .waits = (enum spell_wait)rows_integer(rows, 3),
                          .ruled = (enum spell_ruling)rows_integer(rows, 4)};
    int64_t *const rest[] = {
        &spell.marks,       &spell.opened_at, &spell.closed_at, &spell.ruled_at,
        &spell.alerts,      &spell.messages,  &spell.calls,     &spell.unpriced,
        &spell.nanodollars, &spell.firing,    &spell.latest,    &spell.card,
        &spell.report,      &spell.person,    &spell.proposal,  &spell.fix};
    for (size_t i = 0; i < COUNT(rest); i++)
        *rest[i] = rows_integer(rows, 5 + (int)i);
    return spell;
}

bool spell_load(struct ledger *ledger, const char *id, struct spell *spell, struct error *error) {
    AUTO_ROWS rows = sql_query(ledger, SELECT_SPELLS " WHERE id = ?", "t", id);
    *spell = rows_next(&rows) ? spell_from_row(&rows) : (struct spell){.id = id_from(id)};
    return rows_end(&rows, error);
}

static bool has(const struct spell *spell, int64_t marks) {
    return (spell->marks & marks) != 0;
}

static void mark(struct spell *spell, int64_t marks, bool set) {
    spell->marks = set ? spell->marks | marks : spell->marks & ~marks;
}

bool spell_is_disputed(const struct spell *spell) {
    return has(spell, SPELL_DIFFERS | SPELL_QUIETED | SPELL_OVERRULED) ||
           (spell->ruled == RULED_NOISE && has(spell, SPELL_TOLD));
}

static enum spell_wait wait_of(const struct spell *spell) {
    if (spell->state > SPELL_OPEN)
        return WAIT_NONE;
    if (has(spell, SPELL_UNDECIDED))
        return WAIT_APPROVAL;
    return has(spell, SPELL_TOLD) && has(spell, SPELL_GRAVE) && spell->ruled != RULED_NOISE &&
                   !has(spell, SPELL_ACKED | SPELL_MENDING)
               ? WAIT_ACK
               : WAIT_NONE;
}

bool spell_save(struct ledger *ledger, const struct spell *spell, struct error *error) {
    return sql_write(ledger, error,
                     "REPLACE INTO spells VALUES"
                     " (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                     "itiiiiiiiiiiiiiiiiiiii", spell->number, spell->id.text, (int64_t)spell->state,
                     (int64_t)wait_of(spell), (int64_t)spell->ruled, spell->marks, spell->opened_at,
                     spell->closed_at, spell->ruled_at, spell->alerts, spell->messages,
                     spell->calls, spell->unpriced, spell->nanodollars, spell->firing,
                     spell->latest, spell->card, spell->report, spell->person, spell->proposal,
                     spell->fix, (int64_t)spell_is_disputed(spell));
}

int64_t spell_price(const struct node *priced) {
    const struct node *cost = node_get(priced, "cost_usd");
    const double usd = node_is(cost, NODE_NUMBER) ? strtod(cost->text, NULL) : -1;
    return usd >= 0 && usd < MOST_USD ? (int64_t)(usd * 1e9 + 0.5) : -1;
}

bool spell_lost_a_call(const struct node *report) {
    return node_equals(node_get(report, "ended_by"), "interruption") && spell_price(report) < 0;
}

static bool says(const struct entry *entry, const char *key, const char *text) {
    return node_equals(node_get(entry->record.root, key), text);
}

static bool affirms(const struct entry *entry, const char *key) {
    return node_is(node_get(entry->record.root, key), NODE_TRUE);
}

static void take_verdict(struct spell *spell, const struct entry *event) {
    const struct node *importance = node_get(node_get(event->record.root, "verdict"), "importance");
    spell->firing = event->position;
    mark(spell, SPELL_GRAVE,
         node_equals(importance, "high") || node_equals(importance, "critical"));
    mark(spell, SPELL_DIFFERS,
         !node_equals(importance, record_id_in(&event->record, "level").text));
}

static void follow_firing(struct spell *spell, const struct entry *event) {
    const struct node *root = event->record.root;
    const bool passed = !node_is(node_get(root, "held"), NODE_STRING);
    const bool stale = says(event, "held", "repeat") || says(event, "held", "late");
    spell->alerts += !affirms(event, "raised");
    if (spell->firing == 0)
        spell->opened_at = event->at;
    if (spell->firing == 0 || passed || (!stale && !has(spell, SPELL_TOLD)))
        take_verdict(spell, event);
    if (spell->state == SPELL_UNOPENED)
        spell->state = SPELL_OPEN;
    if (spell->state == SPELL_OPEN && !stale)
        spell->latest = event->position;
    spell->marks |=
        (passed ? SPELL_TOLD : 0) | (says(event, "held", "quiet") ? SPELL_QUIETED : 0) |
        (node_get(node_get(root, "verdict"), "overruled") != NULL ? SPELL_OVERRULED : 0);
}

/* A flapping alert's recovery ends nothing; the judge raises another when it has settled. */
static void follow_event(struct spell *spell, const struct entry *event) {
    if (says(event, "status", "firing")) {
        follow_firing(spell, event);
        return;
    }
    if (spell->state == SPELL_RECOVERED || says(event, "held", "late"))
        return;
    spell->latest = event->position;
    if (says(event, "held", "flapping"))
        return;
    spell->state = says(event, "status", "expired") ? SPELL_EXPIRED : SPELL_RECOVERED;
    spell->closed_at = event->at;
}

static void follow_call(struct spell *spell, const struct entry *call) {
    if (!node_is(node_get(call->record.root, "model"), NODE_STRING))
        return;
    const int64_t price = spell_price(call->record.root);
    spell->calls++;
    spell->unpriced += price < 0;
    spell->nanodollars += price > 0 ? price : 0;
}

static void follow_delivery(struct spell *spell, const struct entry *delivery) {
    const bool sent = says(delivery, "state", "sent");
    spell->messages += sent;
    if (has(spell, SPELL_REACHED) || !says(delivery, "card_kind", "verdict"))
        return;
    spell->card = delivery->position;
    mark(spell, SPELL_REACHED, sent || says(delivery, "state", "folded"));
}

static void follow_report(struct spell *spell, const struct entry *report) {
    if (node_get(report->record.root, "part_of") != NULL)
        return;
    spell->report = report->position;
    if (spell_lost_a_call(report->record.root) && says(report, "episode", spell->id.text)) {
        spell->calls++;
        spell->unpriced++;
    }
}

static void follow_proposal(struct spell *spell, const struct entry *proposal) {
    spell->proposal = spell->fix = proposal->position;
    spell->marks |= SPELL_UNDECIDED;
    if (spell->opened_at == 0)
        spell->opened_at = proposal->at;
}

/* What a person does after the recovery did not bring it about. */
static void attend(struct spell *spell, const struct entry *deed) {
    spell->person = deed->position;
    if (spell->state != SPELL_RECOVERED)
        spell->marks |= SPELL_ATTENDED;
}

static void follow_approval(struct spell *spell, const struct entry *approval) {
    attend(spell, approval);
    spell->fix = approval->position;
    mark(spell, SPELL_MENDING, says(approval, "decision", "approved"));
    if (approval->proposal == spell->proposal && !says(approval, "decision", "endorsed"))
        mark(spell, SPELL_UNDECIDED, false);
}

static void follow_execution(struct spell *spell, const struct entry *execution) {
    spell->fix = execution->position;
    mark(spell, SPELL_MENDING, says(execution, "outcome", "done"));
}

static void follow_verification(struct spell *spell, const struct entry *verification) {
    spell->fix = verification->position;
    if (node_is(node_get(verification->record.root, "held"), NODE_FALSE))
        mark(spell, SPELL_MENDING, false);
}

static void follow_ack(struct spell *spell, const struct entry *ack) {
    attend(spell, ack);
    spell->marks |= SPELL_ACKED;
}

static void follow_ruling(struct spell *spell, const struct entry *ruling) {
    if (affirms(ruling, "inferred"))
        return;
    spell->ruled = affirms(ruling, "regret")          ? RULED_REGRET
                   : says(ruling, "ruling", "useful") ? RULED_USEFUL
                                                      : RULED_NOISE;
    spell->ruled_at = ruling->at;
    if (!has(spell, SPELL_ATTENDED))
        spell->person = ruling->position;
}

void spell_follow(struct spell *spell, const struct entry *entry) {
    static const struct {
        const char *kind;
        void (*follow)(struct spell *spell, const struct entry *entry);
    } followers[] = {
        {"event", follow_event},
        {"delivery", follow_delivery},
        {"call", follow_call},
        {"report", follow_report},
        {"proposal", follow_proposal},
        {"approval", follow_approval},
        {"execution", follow_execution},
        {"verification", follow_verification},
        {"ack", follow_ack},
        {"ruling", follow_ruling},
    };
    for (size_t i = 0; i < COUNT(followers); i++) {
        if (text_is(followers[i].kind, entry->record.kind))
            followers[i].follow(spell, entry);
    }
}
