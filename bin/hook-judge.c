/* hook-judge: decides whether each event is worth a person's attention, and hears what they say. */
#include "base/text.h"
#include "base/user.h"
#include "cli/cli.h"
#include "judge/display.h"
#include "judge/docket.h"
#include "judge/eval.h"
#include "judge/rehearsal.h"
#include "judge/request.h"
#include "judge/ruling.h"
#include "judge/tick.h"
#include "ledger/query.h"
#include "ledger/wake.h"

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

static bool take_receipt(void *docket, const struct record *receipt, struct loop *loop,
                         struct error *error) {
    (void)loop;
    const struct id name = record_id_in(receipt, "beat");
    json_auto_t *beat = name.text[0] != '\0' ? tree_from_node(receipt->root) : NULL;
    return beat == NULL ||
           heartbeats_note(&((struct docket *)docket)->judge->heartbeats, name.text, beat, error);
}

/* Nothing is missing or stale until the feed has printed all that arrived. */
static bool tick(void *docket, struct loop *loop, struct error *error) {
    struct judge *judge = ((struct docket *)docket)->judge;
    if (loop_is_behind(loop))
        return true;
    for (bool more = true; more;) {
        if (!tick_episodes(judge, loop_output(loop), &more, error) || !loop_breathe(loop, error))
            return false;
    }
    return tick_heartbeats(judge, loop_output(loop), error);
}

static bool commit(void *docket, struct error *error) {
    return ledger_commit(((struct docket *)docket)->judge->ledger, error);
}

static bool run_filter(const struct config *config, struct error *error) {
    static const struct filter_step steps[] = {
        {.kind = "event", .handle = docket_take_event, .replaces_line = true},
        {.kind = "mark", .handle = docket_take_mark, .replaces_line = true},
        {.kind = "receipt", .handle = take_receipt},
        {0},
    };
    AUTO_LEDGER *ledger = NULL;
    AUTO_JUDGE judge = {0};
    AUTO_DOCKET docket = {0};
    const struct filter filter = {.state = &docket,
                                  .steps = steps,
                                  .tick = tick,
                                  .commit = commit,
                                  .backlog = &docket_backlog};
    return ledger_open(&ledger, config->state, LEDGER_CREATE, LEDGER_PATIENCE, error) &&
           judge_start(&judge, ledger, config, error) && docket_start(&docket, &judge, error) &&
           loop_run(&filter, error);
}

struct dry_run {
    struct rehearsal *rehearsal;
    json_t *totals;
    struct error *error;
    bool failed;
};

static void add_one(json_t *totals, const char *key, bool counts) {
    field_set_integer(totals, key, field_integer(totals, key) + counts);
}

static void print_rehearsed(void *state, const char *line, size_t length) {
    (void)length;
    struct dry_run *run = state;
    json_auto_t *event = tree_parse(line);
    run->failed = run->failed || !rehearsal_compare(run->rehearsal, event, run->error);
    add_one(run->totals, "events", true);
    add_one(run->totals, "changed", json_is_true(json_object_get(event, "changed")));
    add_one(run->totals, "sent", *field_text(event, "held") == '\0');
    print(event);
}

static bool rehearse_event(void *state, const struct record *event, struct loop *loop,
                           struct error *error) {
    struct dry_run *run = state;
    AUTO_BUFFER lines = {0};
    if (!rehearsal_hear(run->rehearsal, event, &lines, error))
        return false;
    buffer_cut(&lines, lines.length - 1);
    const char *newline = strrchr(lines.data, '\n');
    json_auto_t *rehearsed = tree_parse(newline != NULL ? newline + 1 : lines.data);
    add_one(run->totals, "events", true);
    const bool compared = rehearsal_compare(run->rehearsal, rehearsed, error);
    loop_print(loop, rehearsed);
    return compared;
}

static bool run_dry(const struct config *config, struct error *error) {
    static const struct filter_step steps[] = {
        {.kind = "event", .handle = rehearse_event, .replaces_line = true},
        {.kind = "mark", .replaces_line = true}, /* It must move no cursor. */
        {0}};
    AUTO_REHEARSAL rehearsal = {0};
    json_auto_t *totals = record_new("rehearsal", id_fresh().text);
    struct dry_run run = {.rehearsal = &rehearsal, .totals = totals, .error = error};
    if (!rehearsal_start(&rehearsal, config, error) ||
        (!isatty(STDIN_FILENO) &&
         !loop_run(&(struct filter){.state = &run, .steps = steps}, error)))
        return false;
    if (field_integer(totals, "events") > 0)
        return true;
    if (rehearsal.real == NULL)
        return fail(error, EX_NOINPUT, "there is no ledger in %s", config->state);
    AUTO_LIST kinds = {0};
    list_add(&kinds, "event");
    if (!query_kinds(rehearsal.scratch, &kinds, print_rehearsed, &run, error) || run.failed)
        return false;
    field_set_integer(totals, "calls", rehearsal.calls);
    print(totals);
    return true;
}

static bool run_no_verb(const struct invocation *invocation, struct error *error) {
    return (options.dry_run ? run_dry : run_filter)(invocation->config, error);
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

/* The caller frees it. */
static char *join_matchers(const struct invocation *invocation) {
    AUTO_LIST words = {0};
    for (int i = 0; i < invocation->count; i++)
        list_add(&words, invocation->operands[i]);
    return list_join(&words, ", ");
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
    AUTO_FREE char *matchers = join_matchers(invocation);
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
    (void)invocation;
    (void)note;
    return silences_list(ledger, records, error);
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
    AUTO_FREE char *target = join_matchers(invocation);
    return request_ack(ledger, target, options.group, note, records, error);
}

static bool rule(struct ledger *ledger, const struct invocation *invocation,
                 struct request_note note, json_t *records, struct error *error) {
    return request_ruling(ledger, invocation->operands[0], invocation->operands[1],
                          options.inferred, note, records, error);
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
    static const struct cli_program program = {
        "hook-judge", "decide what is worth a person's attention", verbs, option_table};
    return cli_main(&program, argc, argv);
}
