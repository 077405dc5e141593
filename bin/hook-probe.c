/* hook-probe: investigates an alert or a question, read-only, and reports what it found. */
#include "agent/roster.h"
#include "base/file.h"
#include "base/stop.h"
#include "base/words.h"
#include "cli/cli.h"
#include "learn/learn.h"
#include "ledger/wake.h"
#include "mcp/survey.h"
#include "probe/reach.h"
#include "probe/remote.h"
#include "probe/selftest.h"
#include "probe/serve.h"
#include "record/crew.h"
#include "run/display.h"
#include "run/filter.h"
#include "run/handoff.h"
#include "run/progress.h"
#include "run/rehearse.h"
#include "run/request.h"
#include "json/field.h"

#include <stdio.h>
#include <unistd.h>

enum { USUALLY_LISTED = 20 };

static struct {
    const char *host;
    bool all;
    bool json;
    bool strict;
    bool text;
} options;

static struct id reported; /* The run that this process has brought to its end. */

#define AUTO_QUEUE AUTO(queue_close) struct queue

static void queue_close(struct queue *queue) {
    ledger_close(&queue->ledger);
}

static bool queue_open(struct queue *queue, const struct invocation *invocation,
                       enum ledger_mode mode, struct error *error) {
    queue->config = invocation->config;
    return ledger_open(&queue->ledger, queue->config->state, mode, LEDGER_PATIENCE, error) &&
           work_prepare(queue->ledger, error);
}

static bool prints_text(void) {
    return cli_prints_text(options.json, options.text);
}

static bool run_filter(const struct invocation *invocation, struct error *error) {
    AUTO_QUEUE queue = {0};
    return queue_open(&queue, invocation, LEDGER_CREATE, error) && probe_filter_run(&queue, error);
}

static bool drain(void *state, struct error *error) {
    static const struct onlooker filter = {.see = crew_print};
    const struct invocation *invocation = state;
    AUTO_QUEUE queue = {0};
    return queue_open(&queue, invocation, LEDGER_EXISTING, error) &&
           work_drain(&(struct worksite){queue, .onlooker = &filter}, invocation->operands[0],
                      error);
}

static bool run_worker(const struct invocation *invocation, struct error *error) {
    struct invocation state = *invocation;
    return crew_serve(drain, &state, error);
}

static void print_text(const struct dossier *dossier, bool waterfall) {
    AUTO_BUFFER out = {0};
    display_run(&out, dossier, waterfall);
    fputs(buffer_text(&out), stdout); /* cli_main reports a failure. */
    fflush(stdout);
}

static void note_report(const json_t *record) {
    if (field_is(record, "kind", "report"))
        reported = id_from(field_text(record, "id"));
}

static void see(const json_t *record) {
    progress_clear();
    note_report(record);
    if (field_is(record, "kind", "call") && (prints_text() || !isatty(STDOUT_FILENO)))
        progress_see(record);
    if (!prints_text())
        crew_print(record);
}

static bool tell_outcome(const struct dossier *dossier, struct error *error) {
    if (prints_text() && isatty(STDERR_FILENO) && json_array_size(dossier->calls) > 0)
        write_fully(STDERR_FILENO, "\n", 1);
    if (prints_text())
        print_text(dossier, false);
    return field_is(dossier->report, "outcome", "done") ||
           fail(error,
                field_is(dossier->report, "outcome", "refused") ? EX_UNAVAILABLE : EX_TEMPFAIL,
                "%s", "");
}

static const struct onlooker person = {.see = see, .wait = progress_wait};

typedef bool errand(const struct worksite *site, char *const *operands, struct error *error);

/* Works in this process, while the person watches. */
static bool attend(const struct invocation *invocation, enum ledger_mode mode, errand *work,
                   struct error *error) {
    AUTO_QUEUE queue = {0};
    AUTO_DOSSIER dossier = {0};
    if (!queue_open(&queue, invocation, mode, error))
        return false;
    const struct worksite site = {queue, &person, .attended = true, .needs_no_card = prints_text()};
    stop_catch();
    const bool worked = work(&site, invocation->operands, error);
    progress_clear();
    return worked && dossier_load(&queue, reported.text, &dossier, error) &&
           tell_outcome(&dossier, error);
}

static bool ask(const struct worksite *site, char *const *operands, struct error *error) {
    AUTO_FREE char *question = words_join(operands, " ");
    return request_ask(site, question, options.host, error);
}

static bool follow(const struct worksite *site, char *const *operands, struct error *error) {
    AUTO_FREE char *question = words_join(operands + 1, " ");
    return request_follow(site, operands[0], question, error);
}

static bool carry_out(const struct worksite *site, char *const *operands, struct error *error) {
    return handoff_carry_out(site, operands[0], error);
}

static bool run_ask(const struct invocation *invocation, struct error *error) {
    return attend(invocation, LEDGER_CREATE, ask, error);
}

static bool run_follow(const struct invocation *invocation, struct error *error) {
    return attend(invocation, LEDGER_EXISTING, follow, error);
}

static bool run_replay(const struct invocation *invocation, struct error *error) {
    AUTO_QUEUE queue = {0};
    AUTO_DOSSIER rehearsal = {0};
    if (!queue_open(&queue, invocation, LEDGER_EXISTING, error))
        return false;
    stop_catch();
    const bool held = rehearse_run(&(struct worksite){queue, .onlooker = &person},
                                   invocation->operands[0], &rehearsal, error);
    progress_clear();
    return held && tell_outcome(&rehearsal, error);
}

static bool run_carry_out(const struct invocation *invocation, struct error *error) {
    return attend(invocation, LEDGER_CREATE, carry_out, error);
}

static bool run_list(const struct invocation *invocation, struct error *error) {
    AUTO_QUEUE queue = {0};
    AUTO_LIST ids = {0};
    if (!queue_open(&queue, invocation, LEDGER_EXISTING, error) ||
        !queue_list(&queue, options.all ? INT64_MAX : USUALLY_LISTED, &ids, error))
        return false;
    if (ids.count == 0 && prints_text())
        puts("Nothing has been investigated.");
    for (size_t i = 0; i < ids.count; i++) {
        AUTO_DOSSIER dossier = {0};
        AUTO_BUFFER row = {0};
        if (!dossier_load(&queue, ids.items[i], &dossier, error))
            return false;
        display_run_row(&row, &dossier);
        if (prints_text())
            fputs(row.data, stdout);
        else
            crew_print(dossier.summary);
    }
    return true;
}

static bool show(const struct queue *queue, const char *id, bool with_calls, struct error *error) {
    AUTO_DOSSIER dossier = {0};
    if (!dossier_load(queue, id, &dossier, error))
        return false;
    if (prints_text()) {
        print_text(&dossier, with_calls);
        return true;
    }
    crew_print(dossier.report != NULL ? dossier.report : dossier.summary);
    if (dossier.proposal != NULL)
        crew_print(dossier.proposal);
    for (size_t i = 0; with_calls && i < json_array_size(dossier.calls); i++)
        crew_print(json_array_get(dossier.calls, i));
    return true;
}

static bool run_show(const struct invocation *invocation, struct error *error) {
    AUTO_QUEUE queue = {0};
    struct id id;
    return queue_open(&queue, invocation, LEDGER_EXISTING, error) &&
           request_find(&queue, invocation->operands[0], &id, error) &&
           show(&queue, id.text, true, error);
}

static bool run_stop(const struct invocation *invocation, struct error *error) {
    static const struct onlooker quiet = {.see = note_report};
    AUTO_QUEUE queue = {0};
    struct id id;
    if (!queue_open(&queue, invocation, LEDGER_EXISTING, error) ||
        !request_stop(&(struct worksite){queue, .onlooker = &quiet}, invocation->operands[0], &id,
                      error))
        return false;
    if (reported.text[0] != '\0') /* No pipeline made it, so none has seen it. */
        wake_after_verb(queue.ledger, queue.config);
    return show(&queue, id.text, false, error);
}

static bool run_exec(const struct invocation *invocation, struct error *error) {
    return reach_exec(invocation->config, invocation->operands, error);
}

static bool run_selftest(const struct invocation *invocation, struct error *error) {
    const struct config *config = invocation->config;
    json_auto_t *measured = NULL;
    const bool holds = options.host != NULL
                           ? remote_selftest(config, options.host, prints_text(), &measured, error)
                           : selftest_print(config, prints_text(), &measured, error);
    return holds && (!options.strict || selftest_require_answers(measured, error));
}

static bool run_roles(const struct invocation *invocation, struct error *error) {
    return roster_print(invocation->config, prints_text(), error);
}

static bool run_mcp(const struct invocation *invocation, struct error *error) {
    return mcp_survey(invocation->config, invocation->operands[0], prints_text(), error);
}

static bool run_serve(const struct invocation *invocation, struct error *error) {
    return serve_requests(invocation->config, error);
}

/* The files can be looked at before there is any ledger. */
static bool learn(const struct invocation *invocation,
                  bool (*verb)(const struct learner *learner, struct error *error),
                  struct error *error) {
    AUTO_QUEUE queue = {0};
    if (!queue_open(&queue, invocation, LEDGER_EXISTING, error) && error->status != EX_NOINPUT)
        return false;
    return verb(
        &(struct learner){queue.ledger, invocation->config, invocation->operands, prints_text()},
        error);
}

static bool run_memory(const struct invocation *invocation, struct error *error) {
    return learn(invocation, learn_memory_verb, error);
}

static bool run_runbook(const struct invocation *invocation, struct error *error) {
    return learn(invocation, learn_runbook_verb, error);
}

static bool run_distill(const struct invocation *invocation, struct error *error) {
    AUTO_QUEUE queue = {0};
    struct id id;
    return queue_open(&queue, invocation, LEDGER_EXISTING, error) &&
           request_find(&queue, invocation->operands[0], &id, error) &&
           learn_distill_verb(&(struct learner){queue.ledger, queue.config,
                                                invocation->operands + 1, prints_text()},
                              id.text, error);
}

#define FOR_PEOPLE                                                                                 \
    "ask carry-out distill follow list mcp memory replay roles runbook selftest show stop"

static const struct cli_option option_table[] = {
    {"all", 'a', NULL, "list every run, not only the latest", "list", .flag = &options.all},
    {"host", 0, "NAME", "do it on that [host]", "ask selftest", .value = &options.host},
    {"json", 0, NULL, "print JSON lines, even on a terminal", FOR_PEOPLE, .flag = &options.json},
    {"strict", 0, NULL, "fail also if a check gets no answer", "selftest", .flag = &options.strict},
    {"text", 0, NULL, "print for people, even into a pipe", FOR_PEOPLE, .flag = &options.text},
    {0},
};

static const struct cli_verb verbs[] = {
    {"", NULL, "investigate the critical and high events, and the tasks, on stdin",
     .run = run_filter},
    {"ask", "[--host NAME] QUESTION", "investigate a question now", 1, CLI_ANY_NUMBER,
     .run = run_ask},
    {"follow", "RUN QUESTION", "ask more of a run, or of an episode, with all that it gathered", 2,
     CLI_ANY_NUMBER, .run = run_follow},
    {"list", "[-a]", "list the runs that are waiting, running or recent", .run = run_list},
    {"show", "RUN", "print a run's report, its bill and a waterfall of its calls", 1, 1,
     .run = run_show},
    {"stop", "RUN", "end a run now, with a report of what it has", 1, 1, .run = run_stop},
    {"replay", "RUN", "rehearse a recorded run through today's guard and sandbox", 1, 1,
     .run = run_replay},
    {"memory", "[accept|drop ID ... | show [ROLE] | search WORD ...]",
     "list what runs suggested for the memory, decide, or search earlier cases", 0, CLI_ANY_NUMBER,
     .run = run_memory},
    {"distill", "RUN [NAME]", "draft a runbook from a run's recorded calls", 1, 2,
     .run = run_distill},
    {"runbook", "[show|save|drop|versions|restore NAME ...]",
     "list the runbooks and drafts, or work on one", 0, CLI_ANY_NUMBER, .run = run_runbook},
    {"roles", NULL, "list the roles, with the model, turns and tools of each", .run = run_roles},
    {"mcp", "[SERVER]", "show the tools of each MCP server, and which are listed", 0, 1,
     .run = run_mcp},
    {"carry-out", "[FILE]", "on a work node, carry out a signed plan", 0, 1, .run = run_carry_out},
    {"serve", NULL, "as an SSH forced command, let another node investigate this host",
     .run = run_serve},
    {"exec", "-- COMMAND [ARGUMENT ...]", "run one command in the investigator's sandbox", 1,
     CLI_ANY_NUMBER, .run = run_exec},
    {"selftest", "[--strict] [--host NAME]",
     "try each kind of write in the sandbox, and print the measured posture", .run = run_selftest},
    {"work", "LANE", NULL, 1, 1, .run = run_worker},
    {0},
};

int main(int argc, char *argv[]) {
    static const struct cli_program program = {.name = "hook-probe",
                                               .purpose = "investigate alerts, read-only",
                                               .verbs = verbs,
                                               .options = option_table,
                                               .command_at = 2,
                                               .command_verbs = "ask exec follow"};
    return cli_main(&program, argc, argv);
}
