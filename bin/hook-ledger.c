/* hook-ledger: stores records, feeds them to the pipeline, and answers questions about them. */
#include "agent/retention.h"
#include "approve/retention.h"
#include "base/text.h"
#include "base/user.h"
#include "cli/cli.h"
#include "doctor/verb.h"
#include "door/retention.h"
#include "job/retention.h"
#include "judge/retention.h"
#include "ledger/cursor.h"
#include "ledger/feed.h"
#include "ledger/keeper.h"
#include "ledger/prune.h"
#include "notify/retention.h"
#include "press/retention.h"
#include "probe/retention.h"
#include "proof/verbs.h"
#include "run/retention.h"
#include "setup/init.h"
#include "stats/retention.h"
#include "stats/stats.h"
#include "view/verb.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_KEEP "90d"
#define DEFAULT_KEEP_FIXES "730d"

static struct {
    const char *cursor;
    const char *keep;
    const char *keep_fixes;
    const char *listen;
    const char *pid;
    const char *signers;
    const char *user;
    struct list keys;
    struct question_options question;
    bool dry_run;
    bool expect_mark;
    bool follow;
    bool json;
    bool linger;
    bool live;
    bool no_cursor;
    bool text;
} options;

/* Counting a little at each mark keeps the figures ready. Nothing waits behind the last. */
static bool count_at_mark(struct ledger *ledger, bool is_last, struct error *error) {
    return stats_update_within(ledger, is_last ? SECOND : 0, error);
}

static bool run_filter(const struct invocation *invocation, struct error *error) {
    const struct keeper_options keeper = {.expect_mark = options.expect_mark,
                                          .no_cursor = options.no_cursor,
                                          .at_mark = options.expect_mark ? count_at_mark : NULL};
    return keeper_run(invocation->config, &keeper, error);
}

static bool run_feed(const struct invocation *invocation, struct error *error) {
    char *end = NULL;
    const long pid = options.pid != NULL ? strtol(options.pid, &end, 10) : 0;
    if (options.pid != NULL && (*end != '\0' || pid <= 0 || pid > INT32_MAX))
        return fail(error, EX_USAGE, "--pid: \"%s\" is not a process id", options.pid);
    if (options.cursor != NULL ? *options.cursor == '\0' : options.linger)
        return fail(error, EX_USAGE, "--cursor needs a name, and --linger needs --cursor");
    const struct feed_options feed = {.cursor = options.cursor,
                                      .follow = options.follow,
                                      .linger = options.linger,
                                      .owner = (pid_t)pid};
    AUTO_LEDGER *ledger = NULL;
    return ledger_open(&ledger, invocation->config->state,
                       options.cursor != NULL ? LEDGER_CREATE : LEDGER_EXISTING, LEDGER_PATIENCE,
                       error) &&
           (options.cursor == NULL ||
            cursor_check_owner(ledger, options.cursor, invocation->config->path, error)) &&
           feed_run(ledger, &feed, error);
}

static const struct question_options *question(void) {
    options.question.follow = options.follow;
    options.question.for_people = cli_prints_text(options.json, options.text);
    return &options.question;
}

static bool run_board(const struct invocation *invocation, struct error *error) {
    return verb_board(invocation, question(), error);
}

static bool run_trace(const struct invocation *invocation, struct error *error) {
    return verb_trace(invocation, question(), error);
}

static bool run_why(const struct invocation *invocation, struct error *error) {
    return verb_why(invocation, question(), error);
}

static bool run_cat(const struct invocation *invocation, struct error *error) {
    return verb_cat(invocation, question(), error);
}

static bool run_audit(const struct invocation *invocation, struct error *error) {
    return verb_audit(invocation, question(), error);
}

static bool run_stats(const struct invocation *invocation, struct error *error) {
    return verb_stats(invocation, question(), error);
}

static bool run_metrics(const struct invocation *invocation, struct error *error) {
    return verb_metrics(invocation, question(), error);
}

/*
 * Leaves the time that long ago, to the second, and never 0, which means that none was given.
 * Elsewhere a bare number is seconds, but "--keep 30" must not cost a month of records.
 */
static bool read_keep(const char *option, const char *text, int64_t *since, struct error *error) {
    int64_t keep;
    if (text == NULL)
        return true;
    if (text[strspn(text, "0123456789. ")] == '\0' || !duration_parse(text, &keep))
        return fail(error, EX_USAGE, "%s takes a duration with its unit, like 90d", option);
    *since = keep < clock_now() - SECOND ? (clock_now() - keep) / SECOND * SECOND : 1;
    return true;
}

static bool prove(bool (*verb)(const struct proof_order *order, struct error *error),
                  const struct invocation *invocation, struct error *error) {
    struct proof_order order = {.config = invocation->config,
                                .operands = invocation->operands,
                                .as_text = cli_prints_text(options.json, options.text),
                                .keys = &options.keys,
                                .signers = options.signers};
    return read_keep("--keep", options.keep, &order.kept_since.all, error) &&
           read_keep("--keep-fixes", options.keep_fixes, &order.kept_since.fixes, error) &&
           verb_read_time("--since", options.question.since, &order.since, error) &&
           verb_read_time("--until", options.question.until, &order.until, error) &&
           verb(&order, error);
}

static bool run_verify(const struct invocation *invocation, struct error *error) {
    return prove(proof_verify, invocation, error);
}

static bool run_checkpoint(const struct invocation *invocation, struct error *error) {
    return prove(proof_checkpoint, invocation, error);
}

static bool run_export(const struct invocation *invocation, struct error *error) {
    return prove(proof_export, invocation, error);
}

static bool run_backup(const struct invocation *invocation, struct error *error) {
    return prove(proof_backup, invocation, error);
}

static bool run_prune(const struct invocation *invocation, struct error *error) {
    static const struct retention *const subjects[] = {judge_retention,
                                                       run_retention,
                                                       approve_retention,
                                                       notify_retention,
                                                       agent_retention,
                                                       door_retention,
                                                       press_retention,
                                                       probe_retention,
                                                       stats_retention,
                                                       job_retention,
                                                       NULL};
    AUTO_FREE char *actor = user_name(getuid());
    struct prune_order order = {.actor = actor, .dry_run = options.dry_run, .subjects = subjects};
    const char *keep = options.keep != NULL ? options.keep : DEFAULT_KEEP;
    const char *keep_fixes = options.keep_fixes != NULL ? options.keep_fixes : DEFAULT_KEEP_FIXES;
    if (!read_keep("--keep", keep, &order.before, error) ||
        !read_keep("--keep-fixes", keep_fixes, &order.fixes_before, error))
        return false;
    AUTO_LEDGER *ledger = NULL;
    AUTO_PRUNE_RESULT result = {0};
    if (!verb_open_ledger(&ledger, invocation, error) ||
        (!order.dry_run && !stats_update(ledger, error)) ||
        !prune_run(ledger, &order, &result, error))
        return false;
    prune_print(&order, &result, cli_prints_text(options.json, options.text));
    return true;
}

/* Reading the configuration, which every verb does first, is the whole of the check. */
static bool run_config(const struct invocation *invocation, struct error *error) {
    (void)error;
    const struct config *config = invocation->config;
    if (cli_prints_text(options.json, options.text)) {
        AUTO_FREE char *lines = xformat("configuration %s\nstate         %s",
                                        *config->path ? config->path : "none", config->state);
        AUTO_BUFFER text = {0};
        text_add_indented(&text, "", lines);
        fputs(buffer_text(&text), stdout);
        return true;
    }
    json_auto_t *record = record_new("settings", id_fresh().text);
    field_set_text(record, "config", *config->path != '\0' ? config->path : NULL);
    field_set_text(record, "state", config->state);
    tree_print(record);
    return true;
}

static bool run_doctor(const struct invocation *invocation, struct error *error) {
    return doctor_verb(invocation->config_path, options.live,
                       cli_prints_text(options.json, options.text), error);
}

static bool run_init(const struct invocation *invocation, struct error *error) {
    return init_run(&(struct init_order){.folder = invocation->operands[0],
                                         .config_path = invocation->config_path,
                                         .user = options.user,
                                         .address = options.listen,
                                         .as_text = cli_prints_text(options.json, options.text)},
                    error);
}

static const struct cli_verb verbs[] = {
    {.name = "",
     .synopsis = "[--expect-mark] [--no-cursor]",
     .help = "store the records on stdin that are not stored yet, and pass them on",
     .run = run_filter},
    {.name = "feed",
     .synopsis = "[-f] [--cursor NAME [--linger]] [--pid PID]",
     .help = "print the records that need the pipeline, then a mark",
     .run = run_feed},
    {.name = "board",
     .synopsis = "[--waiting | --open | --disputed] [--limit N]",
     .help = "say what waits on you, and how far each episode has got",
     .run = run_board},
    {.name = "trace",
     .synopsis = "[--bytes | --raw] ID",
     .help = "tell the story of a record or an episode",
     .least_operands = 1,
     .most_operands = 1,
     .run = run_trace},
    {.name = "why",
     .synopsis = "ID",
     .help = "say why people were, or were not, paged",
     .least_operands = 1,
     .most_operands = 1,
     .run = run_why},
    {.name = "cat",
     .synopsis = "[-f] [-k KIND] [-s WORDS] [--since TIME] [MATCHER...]",
     .help = "print stored records",
     .most_operands = CLI_ANY_NUMBER,
     .run = run_cat},
    {.name = "audit",
     .synopsis = "[-f] [--refused] [-s WORDS] [--since TIME] [MATCHER...]",
     .help = "print every tool call, and every step of a fix",
     .most_operands = CLI_ANY_NUMBER,
     .run = run_audit},
    {.name = "stats",
     .synopsis = "[--since TIME]",
     .help = "count noise, money and outcomes, week on week",
     .run = run_stats},
    {.name = "metrics", .help = "print counts for Prometheus", .run = run_metrics},
    {.name = "verify",
     .synopsis = "[--keep DURATION] [--key FILE] [--signers FILE] [EXPORT] [CHECKPOINT...]",
     .help = "check that no record was changed, moved or removed",
     .most_operands = CLI_ANY_NUMBER,
     .run = run_verify},
    {.name = "checkpoint",
     .help = "sign the chain's head, to be kept away from this host",
     .run = run_checkpoint},
    {.name = "export",
     .synopsis = "[ID | [--since TIME] [--until TIME]] FOLDER",
     .help = "write an episode or a period as an auditor can verify it",
     .least_operands = 1,
     .most_operands = 2,
     .run = run_export},
    {.name = "backup",
     .synopsis = "FILE | FOLDER/",
     .help = "copy the ledger while it is in use; into a folder, with its keys",
     .least_operands = 1,
     .most_operands = 1,
     .run = run_backup},
    {.name = "prune",
     .synopsis = "[-n] [--keep DURATION] [--keep-fixes DURATION]",
     .help = "drop the bodies of old records whose work is finished",
     .run = run_prune},
    {.name = "init",
     .synopsis = "[--listen HOST:PORT] [--user NAME] [FOLDER]",
     .help = "write a configuration and keys, and print the lines that start it all",
     .most_operands = 1,
     .loads_own_config = true,
     .run = run_init},
    {.name = "doctor",
     .synopsis = "[--live]",
     .help = "check this node, and say what to do about each failure",
     .loads_own_config = true,
     .run = run_doctor},
    {.name = "config",
     .help = "check the configuration, and say where it and the state are",
     .run = run_config},
    {0},
};

static const struct cli_option option_table[] = {
    {"bytes", 0, NULL, "show people all that came in and went out", "trace cat audit",
     .flag = &options.question.bytes},
    {"cursor", 0, "NAME", "start from this cursor, and let the marks move it", "feed",
     .value = &options.cursor},
    {"disputed", 0, NULL, "only where the judge differed from sender or person", "board",
     .flag = &options.question.disputed},
    {"dry-run", 'n', NULL, "say what would go, and change nothing", "prune",
     .flag = &options.dry_run},
    {"expect-mark", 0, NULL, "exit 75 unless the feed's last mark arrives", "-",
     .flag = &options.expect_mark},
    {"follow", 'f', NULL, "go on printing records as they are stored", "feed cat audit",
     .flag = &options.follow},
    {"json", 0, NULL, "print JSON lines, even on a terminal",
     "board why audit stats cat trace verify prune config feed doctor checkpoint export backup "
     "init",
     .flag = &options.json},
    {"keep", 0, "DURATION", "keep all that is younger than this (90d)", "prune verify",
     .value = &options.keep},
    {"keep-fixes", 0, "DURATION", "keep a fix's episode this long (" DEFAULT_KEEP_FIXES ")",
     "prune verify", .value = &options.keep_fixes},
    {"key", 0, "FILE", "take this public key as the node's; may be repeated", "verify",
     .values = &options.keys},
    {"kind", 'k', "KIND", "print only records of this kind; may be repeated", "cat",
     .values = &options.question.kinds},
    {"limit", 0, "N", "print this many episodes (20)", "board", .value = &options.question.limit},
    {"linger", 0, NULL, "keep feeding until the marks have come through", "feed",
     .flag = &options.linger},
    {"listen", 0, "HOST:PORT", "where the door will be (127.0.0.1:8471)", "init",
     .value = &options.listen},
    {"live", 0, NULL, "also send a test card to each channel, and pay for one verdict", "doctor",
     .flag = &options.live},
    {"no-cursor", 0, NULL, "move no cursor: for use before a pipeline's end", "-",
     .flag = &options.no_cursor},
    {"open", 0, NULL, "only episodes that have not ended", "board", .flag = &options.question.open},
    {"pid", 0, "PID", "stop when this process ends", "feed", .value = &options.pid},
    {"raw", 0, NULL, "print one record's body or output, byte for byte", "trace",
     .flag = &options.question.raw},
    {"refused", 0, NULL, "only what was refused", "audit", .flag = &options.question.refused},
    {"search", 's', "WORDS", "only records that hold all these words", "cat audit",
     .value = &options.question.search},
    {"signers", 0, "FILE", "an export's signatures must be by keys listed here", "verify",
     .value = &options.signers},
    {"since", 0, "TIME", "from this time on: 2h, 2026-12-25 or RFC 3339", "cat audit stats export",
     .value = &options.question.since},
    {"text", 0, NULL, "print for people, even into a pipe",
     "board why audit stats cat trace verify prune config doctor checkpoint export backup init",
     .flag = &options.text},
    {"until", 0, "TIME", "only before this time", "cat audit export",
     .value = &options.question.until},
    {"user", 0, "NAME", "who will own the ledger", "init", .value = &options.user},
    {"waiting", 0, NULL, "only episodes that wait on a person", "board",
     .flag = &options.question.waiting},
    {0},
};

int main(int argc, char *argv[]) {
    static const struct cli_program program = {
        .name = "hook-ledger",
        .purpose = "store, feed and verify records, and answer questions about them",
        .verbs = verbs,
        .options = option_table};
    return cli_main(&program, argc, argv);
}
