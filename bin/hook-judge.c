/* hook-judge: decides whether each event is worth a person's attention, and hears what they say. */
#include "base/text.h"
#include "base/user.h"
#include "base/words.h"
#include "check/review.h"
#include "cli/cli.h"
#include "judge/display.h"
#include "judge/eval.h"
#include "judge/filter.h"
#include "judge/request.h"
#include "judge/ruling.h"
#include "judge/silence.h"
#include "ledger/wake.h"
#include "json/field.h"

#include <stdio.h>
#include <unistd.h>

static struct {
    const char *duration;
    const char *owner;
    const char *reason;
    const char *until;
    bool dry_run;
    bool group;
    bool inferred;
    bool json;
    bool text;
} options;

static void print(const json_t *record) {
    AUTO_BUFFER out = {0};
    if (cli_prints_text(options.json, options.text)) {
        display_judgement(&out, record);
    } else {
        tree_write(&out, record);
        buffer_add_byte(&out, '\n');
    }
    fputs(buffer_text(&out), stdout);
}

static bool run_no_verb(const struct invocation *invocation, struct error *error) {
    return options.dry_run ? judge_dry_run(invocation->config, print, error)
                           : judge_filter(invocation->config, error);
}

/* One of a person's verbs: it is given the ledger, and appends what is to be printed. */
typedef bool errand(struct ledger *ledger, const struct invocation *invocation,
                    struct request_note note, json_t *records, struct error *error);

static bool run_errand(errand *run, enum ledger_mode mode, const struct invocation *invocation,
                       struct error *error) {
    AUTO_LEDGER *ledger = NULL;
    AUTO_FREE char *user = user_name(getuid());
    json_auto_t *records = json_array();
    const struct request_note note = {options.owner != NULL ? options.owner : user, options.reason};
    if (!ledger_open(&ledger, invocation->config->state, mode, LEDGER_PATIENCE, error) ||
        !silences_prepare(ledger, error) || !rulings_prepare(ledger, error) ||
        !run(ledger, invocation, note, records, error))
        return false;
    for (size_t i = 0; i < json_array_size(records); i++)
        print(json_array_get(records, i));
    return true;
}

static bool read_end(int64_t *ends_at, struct error *error) {
    int64_t duration = HOUR;
    if (options.duration != NULL &&
        (options.until != NULL || !duration_parse(options.duration, &duration)))
        return fail(error, EX_USAGE,
                    "--for takes a duration like 90m or 2h, and does not go with --until");
    *ends_at = clock_now() + duration;
    if (options.until != NULL && !time_parse(options.until, ends_at))
        return fail(error, EX_USAGE, "--until takes a time like 2026-01-31T09:00:00Z");
    return *ends_at > clock_now() || fail(error, EX_USAGE, "that silence would already be over");
}

static bool make_silence(struct ledger *ledger, const struct invocation *invocation,
                         struct request_note note, json_t *records, struct error *error) {
    const bool says_add = text_is(invocation->operands[0], "add"); /* As amtool has it. */
    AUTO_FREE char *matchers = words_join(invocation->operands + says_add, ", ");
    int64_t ends_at;
    if (!read_end(&ends_at, error) ||
        !request_silence(ledger, matchers, ends_at, options.dry_run, note, records, error))
        return false;
    if (json_array_size(records) == 0 && cli_prints_text(options.json, options.text))
        puts("It would match nothing that is firing now.");
    return true;
}

static bool list_silences(struct ledger *ledger, const struct invocation *invocation,
                          struct request_note note, json_t *records, struct error *error) {
    (void)note;
    return silences_list(ledger, records, error) &&
           silences_list_windows(invocation->config, records, error);
}

static bool end_silence(struct ledger *ledger, const struct invocation *invocation,
                        struct request_note note, json_t *records, struct error *error) {
    if (!request_silence_end(ledger, invocation->operands[1], note, records, error))
        return false;
    wake_after_verb(ledger, invocation->config); /* What still fires now needs its card. */
    return true;
}

static bool run_silence(const struct invocation *invocation, struct error *error) {
    const char *word = invocation->operands[0];
    const bool lists = text_is(word, "list"), ends = text_is(word, "expire");
    if ((lists && invocation->count != 1) || (ends && (invocation->count != 2 || options.dry_run)))
        return fail(error, EX_USAGE,
                    "usage: hook-judge silence list, or hook-judge silence expire ID");
    return run_errand(lists  ? list_silences
                      : ends ? end_silence
                             : make_silence,
                      lists || ends || options.dry_run ? LEDGER_EXISTING : LEDGER_CREATE,
                      invocation, error);
}

static bool acknowledge(struct ledger *ledger, const struct invocation *invocation,
                        struct request_note note, json_t *records, struct error *error) {
    AUTO_FREE char *target = words_join(invocation->operands, ", ");
    return request_ack(ledger, target, options.group, note, records, error);
}

static bool rule(struct ledger *ledger, const struct invocation *invocation,
                 struct request_note note, json_t *records, struct error *error) {
    const bool ruled = request_ruling(ledger, invocation->operands[0], invocation->operands[1],
                                      options.inferred, note, records, error);
    if (ruled && json_is_true(json_object_get(json_array_get(records, 0), "regret")))
        wake_after_verb(ledger, invocation->config);
    return ruled;
}

static bool review(struct ledger *ledger, const struct invocation *invocation,
                   struct request_note note, json_t *records, struct error *error) {
    (void)invocation;
    (void)note;
    return request_review(ledger, records, error);
}

static bool export(struct ledger *ledger, const struct invocation *invocation,
                   struct request_note note, json_t *records, struct error *error) {
    (void)invocation;
    (void)note;
    options.json = true;
    return request_export(ledger, options.inferred, records, error);
}

static bool run_ack(const struct invocation *invocation, struct error *error) {
    return run_errand(acknowledge, LEDGER_EXISTING, invocation, error);
}

static bool run_rule(const struct invocation *invocation, struct error *error) {
    return run_errand(rule, LEDGER_EXISTING, invocation, error);
}

static bool run_review(const struct invocation *invocation, struct error *error) {
    return run_errand(review, LEDGER_EXISTING, invocation, error);
}

static bool run_export(const struct invocation *invocation, struct error *error) {
    return run_errand(export, LEDGER_EXISTING, invocation, error);
}

static bool run_eval(const struct invocation *invocation, struct error *error) {
    const struct config *config = invocation->config;
    if (config_text(config_find(config, "judge", ""), "model", NULL) == NULL)
        return fail(error, EX_CONFIG,
                    "there is nothing to evaluate: \"model\" is not set in [judge]");
    AUTO_LEDGER *ledger = NULL;
    json_auto_t *cases = json_array();
    json_auto_t *totals = NULL;
    if (!eval_read(invocation->operands[0], cases, error) ||
        !ledger_open(&ledger, config->state, LEDGER_CREATE, LEDGER_PATIENCE, error) ||
        !eval_run(ledger, config, cases, print, &totals, error))
        return false;
    print(totals);
    if (field_integer(totals, "under") > 0)
        return fail(error, EX_DATAERR, "%s", "");
    return field_integer(totals, "failed") == 0 || fail(error, EX_UNAVAILABLE, "%s", "");
}

static bool run_review_diff(const struct invocation *invocation, struct error *error) {
    return review_answer(invocation->config, error);
}

static const struct cli_verb verbs[] = {
    {"", "[-n]", "add an episode and a verdict to each event on stdin", .run = run_no_verb},
    {"silence", "[-n] [--for DURATION] [--reason TEXT] MATCHER ... | list | expire ID",
     "keep matching alerts from people for a while", 1, CLI_ANY_NUMBER, .run = run_silence},
    {"ack", "[--group] EPISODE | RULE | MATCHER ...", "say that someone is on it, until it ends", 1,
     CLI_ANY_NUMBER, .run = run_ack},
    {"rule", "EPISODE useful|noise", "say whether it was worth a person's attention", 2, 2,
     .run = run_rule},
    {"review", NULL, "list where judge and sender disagreed, and count regrets", .run = run_review},
    {"export", "[--inferred]", "print the rulings as cases for eval", .run = run_export},
    {"eval", "[FILE]", "try the model on labelled cases; by default, the starter set", 0, 1,
     .run = run_eval},
    {REVIEW_VERB, .run = run_review_diff},
    {0},
};

static const struct cli_option option_table[] = {
    {"dry-run", 'n', NULL, "show what would happen, and change nothing", "- silence",
     .flag = &options.dry_run},
    {"for", 'd', "DURATION", "end the silence after this long (1h)", "silence",
     .value = &options.duration},
    {"group", 'g', NULL, "take every open episode of the same rule", "ack", .flag = &options.group},
    {"inferred", 0, NULL, "it is a program's ruling, not a person's", "rule export",
     .flag = &options.inferred},
    {"json", 0, NULL, "print JSON lines, even on a terminal", NULL, .flag = &options.json},
    {"owner", 'o', "NAME", "whose silence it is (yours)", "silence", .value = &options.owner},
    {"preview", 0, NULL, "the same as -n", "silence", .flag = &options.dry_run},
    {"reason", 'r', "TEXT", "record why", "silence ack rule", .value = &options.reason},
    {"text", 0, NULL, "print for people, even into a pipe", "- silence ack rule review eval",
     .flag = &options.text},
    {"until", 0, "TIME", "end the silence at this time", "silence", .value = &options.until},
    {0},
};

int main(int argc, char *argv[]) {
    static const struct cli_program program = {.name = "hook-judge",
                                               .purpose =
                                                   "decide what is worth a person's attention",
                                               .verbs = verbs,
                                               .options = option_table};
    return cli_main(&program, argc, argv);
}
