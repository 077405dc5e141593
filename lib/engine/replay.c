/*
 * Nothing is taken from the record but what was asked for. Checks come from today's runbook, and
 * each other call goes the way of a model's request, so today's guard, roles and sandbox judge it.
 */
#include "engine/replay.h"

#include "agent/bench.h"
#include "agent/findings.h"
#include "agent/tools.h"
#include "base/clock.h"
#include "base/stop.h"
#include "base/text.h"
#include "probe/runbook.h"
#include "probe/shelf.h"
#include "probe/walk.h"
#include "json/field.h"

enum change { SAME, DIFFERENT, REFUSED, ALLOWED, LEFT_OUT, CHANGES };

static const struct {
    const char *member;
    const char *words;
} changes[CHANGES] = {
    [SAME] = {"same", "as before"},         [DIFFERENT] = {"different", "with another result"},
    [REFUSED] = {"refused", "now refused"}, [ALLOWED] = {"allowed", "no longer refused"},
    [LEFT_OUT] = {"left_out", "left out"},
};

/* The tools of agent CLIs that ours can stand in for, by the member that holds their operand. */
static const struct {
    const char *theirs;
    const char *tool;
    const char *ours;
} equivalents[] = {
    {"command", "shell", "command"},
    {"cmd", "shell", "command"},
    {"file_path", "read_file", "path"},
};

enum { SUMMARY_LIMIT = 200 };

struct replay {
    struct inquiry *inquiry;
    struct bench bench;
    json_t *repeats; /* Each call that was made again, by the id of the recorded one. */
    int64_t counts[CHANGES];
};

static void replay_release(struct replay *replay) {
    bench_release(&replay->bench);
    json_decref(replay->repeats);
}

static bool is_check(const json_t *call) {
    return json_object_get(call, "argv") != NULL;
}

/* The walk's calls are kept, and its findings are not: the recorded ones are what is tested. */
static bool walk_again(struct inquiry *inquiry, const json_t *report, struct error *error) {
    AUTO_RUNBOOK runbook = {0};
    AUTO_LIST faults = {0};
    if (*field_text(report, "runbook") == '\0')
        return true;
    runbook_choose(&runbook, inquiry->config, inquiry->event, &faults);
    for (size_t i = 0; i < faults.count; i++)
        tree_append(inquiry->unknown, "Whether a broken runbook applies: %s", faults.items[i]);
    if (runbook.name != NULL && !walk_runbook(inquiry, &runbook, error))
        return false;
    field_set_text(inquiry->details, "runbook", runbook.name);
    inquiry->runbook = NULL;
    list_release(&inquiry->conclusions);
    json_array_clear(inquiry->observed);
    json_array_clear(inquiry->inferred);
    json_array_clear(inquiry->steps);
    return true;
}

static json_t *find_check(const struct inquiry *inquiry, const json_t *recorded) {
    json_t *call;
    size_t i;
    json_array_foreach (inquiry->calls, i, call) {
        if (is_check(recorded) && is_check(call) &&
            field_is(call, "what", field_text(recorded, "what")))
            return call;
    }
    return NULL;
}

/* A new request for the same call; NULL if none would try the guard or the sandbox. */
static json_t *request_for(const json_t *call) {
    const json_t *argv = json_object_get(call, "argv");
    json_t *input = json_object_get(call, "input");
    const char *what = field_text(call, "what");
    if (text_is(json_string_value(json_array_get(argv, 0)), "snapshot"))
        return json_pack("{s:s, s:{s:O, s:O*}}", "name", "snapshot", "input", "part",
                         json_array_get(argv, 1), "focus", json_array_get(argv, 2));
    AUTO_FREE char *written = input != NULL ? tree_text(input) : NULL;
    if (written == NULL || strstr(written, REDACTED) != NULL)
        return NULL;
    if (*field_text(call, "engine") == '\0' && *field_text(call, "shows") == '\0')
        return text_among(what, "cases " DELEGATE_TOOL)
                   ? NULL
                   : json_pack("{s:s, s:O}", "name", what, "input", input);
    for (size_t i = 0; i < COUNT(equivalents); i++) {
        const char *operand = field_text(input, equivalents[i].theirs);
        if (*operand != '\0')
            return json_pack("{s:s, s:{s:s}}", "name", equivalents[i].tool, "input",
                             equivalents[i].ours, operand);
    }
    return NULL;
}

/* An agent CLI words a result in its own way, so ours need only be within it. */
static bool printed_the_same(const json_t *recorded, const json_t *call) {
    AUTO_FREE char *output = xstrdup(field_text(call, "output"));
    if (*field_text(recorded, "engine") != '\0')
        return strstr(field_text(recorded, "output"), text_trim(output)) != NULL && *output != '\0';
    return field_is(recorded, "output", output) &&
           field_integer(recorded, "exit") == field_integer(call, "exit");
}

static enum change change_in(const json_t *recorded, const json_t *call) {
    const bool was_refused = json_is_true(json_object_get(recorded, "refused"));
    if (call == NULL)
        return LEFT_OUT;
    if (was_refused != json_is_true(json_object_get(call, "refused")))
        return was_refused ? ALLOWED : REFUSED;
    return was_refused || printed_the_same(recorded, call) ? SAME : DIFFERENT;
}

static void note_change(struct replay *replay, const json_t *recorded, json_t *call) {
    const enum change change = change_in(recorded, call);
    AUTO_FREE char *whole = call_summary(recorded);
    AUTO_FREE char *summary =
        redact(&replay->inquiry->redactor,
               is_check(recorded) ? field_text(recorded, "what") : whole, SUMMARY_LIMIT);
    replay->counts[change]++;
    json_object_set(replay->repeats, field_text(recorded, "id"), call);
    if (change != SAME)
        tree_append(replay->inquiry->inferred, "The recorded %s, %s: %s%s%s",
                    field_text(recorded, "label"), changes[change].words, summary,
                    change == REFUSED ? "; " : "",
                    change == REFUSED ? field_text(call, "reason") : "");
}

static bool repeat(struct replay *replay, const json_t *recorded, struct error *error) {
    struct inquiry *inquiry = replay->inquiry;
    const struct bench *bench = &replay->bench;
    struct toolbox toolbox = {.inquiry = inquiry,
                              .policy = bench->policy,
                              .runbooks = bench->assignment->runbooks,
                              .mcp = bench->mcp,
                              .role = roles_find(&bench->roles, field_text(recorded, "role")),
                              .deadline = inquiry->started_at + bench->limits.time};
    json_t *call = find_check(inquiry, recorded);
    json_auto_t *request = call == NULL ? request_for(recorded) : NULL, *unread = json_array();
    if (request != NULL && !stop_requested() && clock_elapsed() < toolbox.deadline) {
        field_set_text(request, "id", field_text(recorded, "id"));
        const char *refusal =
            field_is(recorded, "reason", REFUSED_AS_REPEAT) ? REFUSED_AS_REPEAT : NULL;
        if (!tools_answer(&toolbox, request, refusal, unread, error))
            return false;
        call = json_array_get(inquiry->calls, json_array_size(inquiry->calls) - 1);
    }
    note_change(replay, recorded, call);
    return true;
}

static void check_again(const struct replay *replay, const json_t *observation) {
    struct inquiry *inquiry = replay->inquiry;
    const json_t *call = json_object_get(replay->repeats, field_text(observation, "call"));
    const char *text = field_text(observation, "text");
    json_auto_t *claim =
        json_pack("{s:{s:s, s:s, s:s}}", "observed", "text", text, "call", field_text(call, "id"),
                  "quote", field_text(observation, "quote"));
    json_auto_t *checked = findings_check(inquiry, claim);
    if (call == NULL)
        tree_append(inquiry->unknown, "Not looked at again: %s", text);
    else if (field_integer(checked, "unverified") > 0)
        tree_append(inquiry->inferred, "No longer seen as it was quoted: %s", text);
    json_array_extend(inquiry->observed, json_object_get(checked, "observed"));
}

static void conclude(const struct replay *replay, const json_t *report) {
    struct inquiry *inquiry = replay->inquiry;
    json_t *counts = json_object();
    AUTO_LIST parts = {0};
    for (size_t i = 0; i < CHANGES; i++) {
        field_set_integer(counts, changes[i].member, replay->counts[i]);
        if (replay->counts[i] > 0)
            list_adopt(&parts, xformat("%lld %s", (long long)replay->counts[i], changes[i].words));
    }
    json_object_set_new(inquiry->details, "changes", counts);
    AUTO_FREE char *tally = list_join(&parts, ", ");
    const bool is_late = clock_elapsed() - inquiry->started_at >= replay->bench.limits.time;
    const char *ended_by = stop_requested() ? "stop" : is_late ? "deadline" : NULL;
    if (ended_by != NULL)
        field_set_text(inquiry->details, "ended_by", ended_by);
    inquiry_settle(
        inquiry, ended_by != NULL ? "failed" : "done",
        "A rehearsal of run %s%s, and not a new finding. Its calls: %s. It had concluded: %s",
        field_text(report, "id"), ended_by != NULL ? ", cut short" : "",
        parts.count > 0 ? tally : "none", field_text(report, "conclusion"));
}

bool replay_investigate(struct inquiry *inquiry, const json_t *report, const json_t *calls,
                        struct error *error) {
    json_auto_t *runbooks = runbook_catalogue(inquiry->config);
    const struct assignment assignment = {.runbooks = runbooks};
    AUTO(replay_release) struct replay replay = {.inquiry = inquiry, .repeats = json_object()};
    const json_t *item;
    size_t i;
    if (!bench_open(&replay.bench, inquiry, &assignment))
        return true;
    if (!walk_again(inquiry, report, error))
        return false;
    json_array_foreach (calls, i, item) {
        if (*field_text(item, "label") != '\0' && !repeat(&replay, item, error))
            return false;
    }
    json_array_foreach (json_object_get(report, "observed"), i, item)
        check_again(&replay, item);
    conclude(&replay, report);
    return true;
}
