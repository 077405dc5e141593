#include "judge/eval.h"

#include "base/file.h"
#include "base/text.h"
#include "judge/triage.h"
#include "record/level.h"
#include "record/record.h"

#include <stdlib.h>

enum { SET_LIMIT = 64 * 1024 * 1024 };

struct trial {
    const json_t *labelled; /* NULL while the slot is free. */
    size_t number;
    struct ask ask;
};

struct evaluation {
    struct triage triage;
    struct trial *trials;
    size_t begun;
    size_t ended;
    void (*print)(const json_t *record);
    json_t *totals;
    double cost;
    bool cost_unknown;
};

static bool is_level(const json_t *expect, const char *key) {
    const char *name = field_text(expect, key);
    return text_is(level_name(level_from_name(name, LEVEL_INFO)), name);
}

static const char *case_fault(const json_t *labelled) {
    const json_t *expect = json_object_get(labelled, "expect");
    if (*field_text(labelled, "title") == '\0')
        return "a case is a JSON object on one line, with a title";
    if ((json_object_get(expect, "importance") != NULL && !is_level(expect, "importance")) ||
        (json_object_get(expect, "at_most") != NULL && !is_level(expect, "at_most")))
        return "an importance is critical, high, medium, low or info";
    if (!is_level(expect, "importance") && !json_is_boolean(json_object_get(expect, "wake")))
        return "a case needs \"expect\", with an importance or a wake";
    return NULL;
}

bool eval_read(const char *path, json_t *cases, struct error *error) {
    AUTO_FREE char *starter = path_shipped("eval/starter.jsonl");
    AUTO_BUFFER text = {0};
    path = path == NULL ? starter : text_is(path, "-") ? "/dev/stdin" : path;
    if (!file_read_text(path, SET_LIMIT, &text, error))
        return false;
    char *rest = text.data;
    for (int number = 1; rest != NULL; number++) {
        const char *line = text_trim(strsep(&rest, "\n"));
        json_auto_t *labelled = tree_parse(line);
        if (*line != '\0' && case_fault(labelled) != NULL)
            return fail(error, EX_DATAERR, "%s:%d: %s", path, number, case_fault(labelled));
        json_array_append(cases, labelled);
    }
    return json_array_size(cases) > 0 || fail(error, EX_DATAERR, "%s holds no cases", path);
}

static const char *result_of(const json_t *expect, const json_t *verdict) {
    const enum level got = level_from_name(field_text(verdict, "importance"), LEVEL_INFO);
    const enum level least = level_from_name(field_text(expect, "importance"), LEVEL_INFO);
    const enum level most = level_from_name(
        field_text(expect, "at_most"), is_level(expect, "importance") ? least : LEVEL_CRITICAL);
    const json_t *wake = json_object_get(expect, "wake");
    const bool woke = json_is_true(json_object_get(verdict, "wake"));
    /* Holding a card that should be high is an under-call, whatever it was rated. */
    const bool should_wake = json_is_true(wake) || (wake == NULL && least >= LEVEL_HIGH);
    if (verdict == NULL)
        return "failed";
    if (got < least || (should_wake && !woke))
        return "under";
    return got > most || (json_is_false(wake) && woke) ? "over" : "right";
}

static void end_trial(struct evaluation *evaluation, struct trial *trial) {
    const struct ask *ask = &trial->ask;
    json_auto_t *verdict = ask->state == ASK_ANSWERED
                               ? triage_verdict(&evaluation->triage, trial->labelled, ask)
                               : NULL;
    json_auto_t *record = record_new("case", ask->cause.text);
    const char *result = result_of(json_object_get(trial->labelled, "expect"), verdict);
    field_set_integer(record, "number", (int64_t)trial->number);
    field_copy(record, trial->labelled, "title");
    field_set_text(record, "result", result);
    field_copy(record, trial->labelled, "expect");
    json_object_set(record, "verdict", verdict != NULL ? verdict : json_null());
    if (verdict == NULL)
        field_set_text(record, "error", ask->failure.message);
    evaluation->print(record);

    field_set_integer(evaluation->totals, result, field_integer(evaluation->totals, result) + 1);
    evaluation->cost += ask->cost;
    evaluation->cost_unknown = evaluation->cost_unknown || ask->cost_unknown;
    evaluation->ended++;
    ask_release(&trial->ask);
    trial->labelled = NULL;
}

/* Ends the trial in a slot if it is over, and begins the next case there if it is free. */
static bool tend(struct evaluation *evaluation, struct trial *trial, const json_t *cases,
                 struct error *error) {
    if (trial->labelled != NULL &&
        (trial->ask.state == ASK_ANSWERED || trial->ask.state == ASK_FAILED))
        end_trial(evaluation, trial);
    if (trial->labelled == NULL && evaluation->begun < json_array_size(cases)) {
        trial->labelled = json_array_get(cases, evaluation->begun);
        trial->number = ++evaluation->begun;
        trial->ask = (struct ask){.user = triage_question(&evaluation->triage, trial->labelled),
                                  .cause = id_fresh()};
    }
    if (trial->labelled == NULL || trial->ask.state != ASK_LATER)
        return true;
    trial->ask.deadline = clock_elapsed() + evaluation->triage.deadline;
    /* Committed at once, since printing the next result could block. */
    return asker_begin(&evaluation->triage.asker, &trial->ask, error) &&
           ledger_commit(evaluation->triage.asker.ledger, error);
}

static bool run_trials(struct evaluation *evaluation, const json_t *cases, struct error *error) {
    struct asker *asker = &evaluation->triage.asker;
    while (evaluation->ended < json_array_size(cases)) {
        for (size_t i = 0; i < evaluation->triage.parallel; i++) {
            if (!tend(evaluation, &evaluation->trials[i], cases, error))
                return false;
        }
        bool unused;
        json_auto_t *calls = json_array();
        asker_wait(asker, -1, &unused, asker->asks != NULL ? SECOND : 0);
        if (!asker_advance(asker, calls, error) || !ledger_commit(asker->ledger, error))
            return false;
    }
    return true;
}

bool eval_run(struct ledger *ledger, const struct config *config, const json_t *cases,
              void (*print)(const json_t *record), json_t **totals, struct error *error) {
    static const char *const results[] = {"right", "under", "over", "failed"};
    struct evaluation evaluation = {.print = print,
                                    .totals = record_new("evaluation", id_fresh().text)};
    *totals = evaluation.totals;
    field_set_integer(*totals, "cases", (int64_t)json_array_size(cases));
    for (size_t i = 0; i < COUNT(results); i++)
        field_set_integer(*totals, results[i], 0);

    const bool started = triage_start(&evaluation.triage, ledger, config, "eval", error);
    evaluation.trials = xalloc(evaluation.triage.parallel, sizeof *evaluation.trials);
    const bool ran = started && run_trials(&evaluation, cases, error);
    field_set_text(*totals, "model", evaluation.triage.asker.model.name);
    json_object_set_new(*totals, "cost_usd",
                        evaluation.cost_unknown ? json_null() : json_real(evaluation.cost));
    for (size_t i = 0; i < evaluation.triage.parallel; i++)
        ask_release(&evaluation.trials[i].ask);
    free(evaluation.trials);
    triage_release(&evaluation.triage);
    return ran;
}

json_t *eval_case_from(const json_t *ruling, const json_t *firing) {
    static const char *const fields[] = {"title",  "body",   "level", "level_stated", "rule",
                                         "labels", "source", "task",  "episode"};
    json_t *labelled = json_object();
    for (size_t i = 0; i < COUNT(fields); i++)
        field_copy(labelled, firing, fields[i]);
    json_object_set_new(labelled, "expect",
                        json_pack("{s:b}", "wake", field_is(ruling, "ruling", "useful")));
    field_set_text(labelled, "labelled_by",
                   json_is_true(json_object_get(ruling, "inferred")) ? "inference" : "person");
    return labelled;
}
