/* hook-approve: takes a person's signed yes or no, runs the fix, and says whether it held. */
#include "approve/decision.h"
#include "approve/display.h"
#include "approve/execute.h"
#include "approve/fixes.h"
#include "approve/pressed.h"
#include "approve/settle.h"
#include "approve/signature.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/cli.h"
#include "ledger/query.h"
#include "ledger/wake.h"
#include "record/loop.h"

#include <fcntl.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

static struct {
    const char *key;
    const char *reason;
    bool all;
    bool json;
    bool text;
    bool yes;
} options;

struct desk {
    const struct config *config;
    struct ledger *ledger;
    json_t *proposal;
    struct crew crew;
    int shown;
    struct error *error;
    bool failed;
};

#define AUTO_DESK AUTO(desk_release) struct desk

static void desk_release(struct desk *desk) {
    json_decref(desk->proposal);
    crew_release(&desk->crew);
    ledger_close(&desk->ledger);
}

/* Opens the ledger, and loads the proposal that the operand names, if there is one. */
static bool desk_open(struct desk *desk, const struct invocation *invocation, enum ledger_mode mode,
                      struct error *error) {
    desk->config = invocation->config;
    return ledger_open(&desk->ledger, desk->config->state, mode, LEDGER_PATIENCE, error) &&
           fixes_prepare(desk->ledger, error) &&
           (invocation->count == 0 ||
            decision_find(desk->ledger, invocation->operands[0], &desk->proposal, error));
}

static bool settle(void *state, struct loop *loop, struct error *error) {
    const struct desk *desk = state;
    json_auto_t *made = json_array();
    if (!settle_fixes(desk->ledger, desk->config, made, error))
        return false;
    for (size_t i = 0; i < json_array_size(made); i++)
        loop_print(loop, json_array_get(made, i));
    return true;
}

/* The line is only a cue to look: what counts is what the judge and the fix stored. */
static bool take_event(void *state, const struct record *event, struct loop *loop,
                       struct error *error) {
    return !node_equals(node_get(event->root, "status"), "resolved") || settle(state, loop, error);
}

static bool call_worker(struct desk *desk, struct error *error) {
    bool any;
    if (!approve_has_queued(desk->ledger, desk->config, &any, error))
        return false;
    if (any)
        crew_call(&desk->crew, "fixes");
    return true;
}

static bool take_press(void *state, const struct record *press, struct loop *loop,
                       struct error *error) {
    struct desk *desk = state;
    return approve_take_press(desk->ledger, desk->config, press, loop, error) &&
           call_worker(desk, error);
}

static bool tick(void *state, struct loop *loop, struct error *error) {
    return settle(state, loop, error) && call_worker(state, error);
}

static bool commit(void *state, struct error *error) {
    return ledger_commit(((struct desk *)state)->ledger, error);
}

static bool run_filter(const struct invocation *invocation, struct error *error) {
    static const struct filter_step steps[] = {
        {.kind = "event", .handle = take_event}, {.kind = "press", .handle = take_press}, {0}};
    AUTO_DESK desk = {0};
    const struct filter filter = {
        .state = &desk, .steps = steps, .tick = tick, .commit = commit, .crew = &desk.crew};
    config_export(invocation->config);
    return desk_open(&desk, invocation, LEDGER_CREATE, error) && loop_run(&filter, error);
}

static bool drain(void *state, struct error *error) {
    const struct desk *desk = state;
    return approve_drain(desk->ledger, desk->config, error);
}

/* It starts even if a rule has broken since, so as to tell the person why nothing ran. */
static bool run_worker(const struct invocation *invocation, struct error *error) {
    AUTO_CONFIG config = {0};
    AUTO_DESK desk = {.config = &config};
    return config_salvage(&config, invocation->config_path, error) &&
           ledger_open(&desk.ledger, config.state, LEDGER_EXISTING, LEDGER_PATIENCE, error) &&
           crew_serve(drain, &desk, error);
}

static void print(const json_t *record, void (*display)(struct buffer *, const json_t *)) {
    AUTO_BUFFER out = {0};
    if (!cli_prints_text(options.json, options.text)) {
        tree_write(&out, record);
        buffer_add_byte(&out, '\n');
    } else if (display != NULL) {
        display(&out, record);
    }
    write_fully(STDOUT_FILENO, out.data, out.length); /* The terminal may have hung up. */
}

static bool annotate(const struct desk *desk, const json_t *proposal, json_t **annotated,
                     struct error *error) {
    const char *standing;
    if (!decision_standing(desk->ledger, proposal, &standing, error))
        return false;
    *annotated = display_annotate(desk->config, proposal, standing);
    return true;
}

static void list_one(void *context, const char *line, size_t length) {
    (void)length;
    struct desk *desk = context;
    json_auto_t *proposal = tree_parse(line);
    json_auto_t *annotated = NULL;
    desk->failed = desk->failed || !annotate(desk, proposal, &annotated, desk->error);
    if (annotated != NULL && (options.all || field_is(annotated, "state", "waiting"))) {
        print(annotated, display_row);
        desk->shown++;
    }
}

static bool run_list(const struct invocation *invocation, struct error *error) {
    AUTO_DESK desk = {.error = error};
    AUTO_LIST kinds = {0};
    list_add(&kinds, "proposal");
    if (!desk_open(&desk, invocation, LEDGER_EXISTING, error) ||
        !query_kinds(desk.ledger, &kinds, list_one, &desk, error) || desk.failed)
        return false;
    if (desk.shown == 0 && cli_prints_text(options.json, options.text))
        puts("No proposal is waiting.");
    return true;
}

static bool run_show(const struct invocation *invocation, struct error *error) {
    AUTO_DESK desk = {0};
    json_auto_t *annotated = NULL;
    if (!desk_open(&desk, invocation, LEDGER_EXISTING, error) ||
        !annotate(&desk, desk.proposal, &annotated, error))
        return false;
    print(annotated, display_proposal);
    return true;
}

/* Asks on the terminal itself, so that no pipe can answer for the person. */
static bool confirm(const struct desk *desk, struct error *error) {
    AUTO_CLOSE int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (terminal < 0)
        return fail(error, EX_USAGE,
                    "there is no terminal to ask on; read \"show\", then give --yes");
    json_auto_t *annotated = display_annotate(desk->config, desk->proposal, "waiting");
    AUTO_BUFFER question = {0};
    AUTO_BUFFER answer = {0};
    display_proposal(&question, annotated);
    buffer_add_text(&question, "\nSign this and run it? [y/N] ");
    const char *word = write_fully(terminal, question.data, question.length) &&
                               read_into(terminal, &answer, 256) > 0
                           ? text_trim(answer.data)
                           : "";
    return strcasecmp(word, "y") == 0 || strcasecmp(word, "yes") == 0 ||
           fail(error, EX_NOPERM, "not signed; the proposal still waits");
}

static bool run_approve(const struct invocation *invocation, struct error *error) {
    if (options.key == NULL)
        return fail(error, EX_USAGE,
                    "approve needs --key: your SSH key, or its .pub with an agent");
    AUTO_DESK desk = {0};
    if (!desk_open(&desk, invocation, LEDGER_EXISTING, error) ||
        !decision_may_approve(desk.ledger, desk.config, desk.proposal, error) ||
        (!options.yes && !confirm(&desk, error)))
        return false;
    json_auto_t *approval = decision_new(desk.proposal, "approved");
    json_auto_t *execution = NULL;
    AUTO_CONFIG rules = {0}; /* Read again: the person may have thought for a long time. */
    if (!signature_make(approval, desk.proposal, options.key, error) ||
        !config_load(&rules, invocation->config_path, error) ||
        !execute_fix(desk.ledger, &rules, desk.proposal, approval, &execution, error))
        return false;
    wake_after_verb(desk.ledger, desk.config);
    print(approval, execution == NULL ? display_endorsement : NULL);
    if (execution == NULL)
        return true;
    print(execution, display_execution);
    return field_is(execution, "outcome", "done") || fail(error, EX_SOFTWARE, "the fix failed");
}

static bool run_reject(const struct invocation *invocation, struct error *error) {
    AUTO_DESK desk = {0};
    if (!desk_open(&desk, invocation, LEDGER_EXISTING, error))
        return false;
    json_auto_t *approval = decision_new(desk.proposal, "rejected");
    field_set_text(approval, "reason", options.reason);
    if (!decision_reject(desk.ledger, desk.proposal, approval, error) ||
        !ledger_commit(desk.ledger, error) || !ledger_sync(desk.ledger, error))
        return false;
    wake_after_verb(desk.ledger, desk.config);
    print(approval, NULL);
    if (cli_prints_text(options.json, options.text))
        puts("Rejected. It will never run.");
    return true;
}

static const struct cli_verb verbs[] = {
    {.name = "",
     .help = "act on pressed buttons, and say whether each fix held",
     .run = run_filter},
    {.name = "list", .synopsis = "[-a]", .help = "list the proposals that wait", .run = run_list},
    {"show", "ID", "show exactly what a proposal would run", 1, 1, .run = run_show},
    {"approve", "--key SSH_KEY [--yes] ID", "sign a proposal and run it", 1, 1, .run = run_approve},
    {"reject", "[--reason TEXT] ID", "refuse a proposal for good", 1, 1, .run = run_reject},
    {"work", "LANE", NULL, 1, 1, .loads_own_config = true, .run = run_worker},
    {0},
};

static const struct cli_option option_table[] = {
    {"all", 'a', NULL, "list decided and void proposals too", "list", .flag = &options.all},
    {"json", 0, NULL, "print JSON lines, even on a terminal", "list show approve reject",
     .flag = &options.json},
    {"key", 'k', "SSH_KEY", "sign with this key, or with the agent's key of this .pub", "approve",
     .value = &options.key},
    {"reason", 'r', "TEXT", "record why", "reject", .value = &options.reason},
    {"text", 0, NULL, "print for people, even into a pipe", "list show approve reject",
     .flag = &options.text},
    {"yes", 'y', NULL, "do not ask before signing", "approve", .flag = &options.yes},
    {0},
};

int main(int argc, char *argv[]) {
    static const struct cli_program program = {.name = "hook-approve",
                                               .purpose = "sign, run and verify fixes",
                                               .verbs = verbs,
                                               .options = option_table};
    return cli_main(&program, argc, argv);
}
