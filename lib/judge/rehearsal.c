#include "judge/rehearsal.h"

#include "base/text.h"
#include "judge/floor.h"
#include "judge/ruling.h"
#include "judge/tick.h"
#include "ledger/query.h"
#include "ledger/scratch.h"
#include "ledger/store.h"

struct replay {
    struct rehearsal *rehearsal;
    int64_t time;
    bool failed;
    struct error *error;
};

/* A new verdict, as if paid for now. */
static json_t *stand_in(const json_t *event) {
    const json_t *stored = json_object_get(event, "verdict");
    const bool answered = text_among(field_text(stored, "route"), "ai reuse rule-reuse");
    json_t *verdict =
        answered ? json_deep_copy(stored) : floor_verdict(event, "a dry run asks no model");
    field_set_text(verdict, "route", "ai");
    field_set_text(verdict, "cost_usd", NULL);
    json_object_del(verdict, "from");
    return verdict;
}

bool rehearsal_hear(struct rehearsal *rehearsal, const struct record *record, struct buffer *lines,
                    struct error *error) {
    struct judge *judge = &rehearsal->judge;
    json_auto_t *event = tree_from_node(record->root);
    struct hearing hearing = {.record = record, .event = event};
    if (!judge_event(judge, &hearing, lines, error))
        return false;
    if (!hearing.wants_model)
        return true;
    rehearsal->calls++;
    json_auto_t *verdict = stand_in(event);
    return reuse_keep(&judge->reuse, event, hearing.condition.text, verdict, error) &&
           judge_event(judge, &hearing, lines, error);
}

/* Heartbeats are not checked, since the stored alarms are replayed like any other event. */
static bool pass_time(struct replay *replay, int64_t time, struct error *error) {
    if (time <= replay->time)
        return true;
    clock_set(replay->time = time);
    for (bool more = true; more;) {
        AUTO_BUFFER unread = {0};
        if (!tick_episodes(&replay->rehearsal->judge, &unread, &more, error))
            return false;
    }
    return ledger_commit(replay->rehearsal->scratch, error);
}

static bool replay_record(struct replay *replay, const struct record *record, struct error *error) {
    struct ledger *scratch = replay->rehearsal->scratch;
    json_auto_t *tree = tree_from_node(record->root);
    AUTO_BUFFER unread = {0};
    int64_t time = 0;
    time_parse(field_text(tree, "at"), &time);
    if (!pass_time(replay, time, error))
        return false;
    if (text_is(record->kind, "silence"))
        return silence_apply(scratch, tree, error);
    if (text_is(record->kind, "ack"))
        return ack_apply(scratch, tree, error);
    /* The judge's notices are what is being worked out again. */
    const bool is_notice =
        json_is_true(json_object_get(tree, "raised")) && json_object_get(tree, "notice") != NULL;
    /* A session's task and a patrol's brief are stored without coming before the judge. */
    const bool is_unjudged =
        json_object_get(tree, "verdict") == NULL &&
        (json_object_get(tree, "session") != NULL || field_is(tree, "source", "patrol"));
    return is_notice || is_unjudged || rehearsal_hear(replay->rehearsal, record, &unread, error);
}

static void replay_line(void *context, const char *line, size_t length) {
    struct replay *replay = context;
    AUTO_SCANNER scanner = {0};
    struct record record;
    if (!replay->failed && record_read(&record, &scanner, line, length) == NULL)
        replay->failed = !replay_record(replay, &record, replay->error);
}

bool rehearsal_start(struct rehearsal *rehearsal, const struct config *config,
                     struct error *error) {
    if ((!ledger_open(&rehearsal->real, config->state, LEDGER_EXISTING, LEDGER_PATIENCE, error) &&
         error->status != EX_NOINPUT) ||
        !ledger_open_scratch(&rehearsal->scratch, error) ||
        !judge_start(&rehearsal->judge, rehearsal->scratch, config, error))
        return false;
    const int64_t present = clock_now();
    struct replay replay = {.rehearsal = rehearsal, .error = error};
    AUTO_LIST kinds = {0};
    list_split(&kinds, "event silence ack", " ");
    return (rehearsal->real == NULL ||
            (query_kinds(rehearsal->real, &kinds, replay_line, &replay, error) &&
             !replay.failed)) &&
           pass_time(&replay, present, error);
}

void rehearsal_release(struct rehearsal *rehearsal) {
    judge_release(&rehearsal->judge);
    ledger_close(&rehearsal->scratch);
    ledger_close(&rehearsal->real);
}

bool rehearsal_compare(const struct rehearsal *rehearsal, json_t *event, struct error *error) {
    json_auto_t *stored = NULL;
    if (rehearsal->real != NULL &&
        !store_load(rehearsal->real, "event", field_text(event, "id"), &stored, error))
        return false;
    const json_t *now = json_object_get(event, "verdict"),
                 *then = json_object_get(stored, "verdict");
    json_t *was = stored != NULL ? json_object() : json_null();
    if (stored != NULL) {
        field_copy(was, stored, "held");
        field_copy(was, then, "importance");
        field_copy(was, then, "route");
    }
    json_object_set_new(event, "was", was);
    json_object_set_new(
        event, "changed",
        json_boolean(stored != NULL &&
                     (!text_is(field_text(event, "held"), field_text(stored, "held")) ||
                      !field_is(now, "importance", field_text(then, "importance")))));
    return true;
}
