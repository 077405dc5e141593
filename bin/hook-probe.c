/* hook-probe: investigates an alert, read-only, and reports what it found. */
#include "cli/cli.h"
#include "probe/queue.h"
#include "probe/reach.h"
#include "probe/selftest.h"
#include "record/loop.h"

/* One investigation at a time runs in each. */
static const char *const lanes[] = {"1", "2"};

static struct {
    bool json;
    bool text;
} options;

struct probe {
    const struct config *config;
    struct ledger *ledger;
    struct list levels;
    struct crew crew;
    const char *lane;
};

static bool has_level(const struct list *levels, const struct node *level) {
    for (size_t i = 0; i < levels->count; i++) {
        if (node_equals(level, levels->items[i]))
            return true;
    }
    return false;
}

static bool is_wanted(const struct probe *probe, const struct node *event) {
    const struct node *status = node_get(event, "status");
    if (node_equals(status, "resolved") || node_equals(status, "expired") ||
        node_is(node_get(event, "held"), NODE_STRING))
        return false;
    return node_is(node_get(event, "task"), NODE_TRUE) ||
           has_level(&probe->levels, node_get(event, "level")) ||
           has_level(&probe->levels, node_get(node_get(event, "verdict"), "importance"));
}

static bool call_workers(void *state, struct loop *loop, struct error *error) {
    (void)loop;
    struct probe *probe = state;
    int64_t length;
    if (!queue_length(probe->ledger, probe->config, COUNT(lanes), &length, error))
        return false;
    for (size_t i = 0; i < COUNT(lanes) && (int64_t)i < length; i++)
        crew_call(&probe->crew, lanes[i]);
    return true;
}

static bool take_event(void *state, const struct record *record, struct loop *loop,
                       struct error *error) {
    struct probe *probe = state;
    if (!is_wanted(probe, record->root))
        return true;
    json_auto_t *event = tree_from_node(record->root);
    if (record_id_in(record, "episode").text[0] == '\0') /* It has not been through the judge. */
        field_set_text(event, "episode", id_derive(record->id.text, "episode").text);
    return queue_add(probe->ledger, probe->config, event, error) &&
           call_workers(probe, loop, error);
}

static bool commit(void *state, struct error *error) {
    return ledger_commit(((struct probe *)state)->ledger, error);
}

static bool run_filter(const struct invocation *invocation, struct error *error) {
    static const struct filter_step steps[] = {{.kind = "event", .handle = take_event}, {0}};
    const struct config *config = invocation->config;
    AUTO_LEDGER *ledger = NULL;
    if (!ledger_open(&ledger, config->state, LEDGER_CREATE, LEDGER_PATIENCE, error) ||
        !queue_prepare(ledger, error))
        return false;
    config_export(config);
    struct probe probe = {.config = config, .ledger = ledger};
    config_list(config_find(config, "probe", ""), "levels", &probe.levels);
    if (probe.levels.count == 0)
        list_split(&probe.levels, "critical high", " ");
    const struct filter filter = {.state = &probe,
                                  .steps = steps,
                                  .tick = call_workers,
                                  .commit = commit,
                                  .crew = &probe.crew};
    const bool clean = loop_run(&filter, error);
    list_release(&probe.levels);
    crew_release(&probe.crew);
    return clean;
}

static bool drain(void *state, struct error *error) {
    const struct probe *probe = state;
    return queue_drain(probe->ledger, probe->config, probe->lane, error);
}

static bool run_worker(const struct invocation *invocation, struct error *error) {
    AUTO_LEDGER *ledger = NULL;
    if (!ledger_open(&ledger, invocation->config->state, LEDGER_EXISTING, LEDGER_PATIENCE, error))
        return false;
    struct probe probe = {
        .config = invocation->config, .ledger = ledger, .lane = invocation->operands[0]};
    return crew_serve(drain, &probe, error);
}

static bool run_exec(const struct invocation *invocation, struct error *error) {
    return reach_exec(invocation->config, invocation->operands, error);
}

static bool run_selftest(const struct invocation *invocation, struct error *error) {
    return selftest_print(invocation->config, cli_prints_text(options.json, options.text), error);
}

static const struct cli_option option_table[] = {
    {"json", 0, NULL, "print JSON lines, even on a terminal", "selftest", .flag = &options.json},
    {"text", 0, NULL, "print for people, even into a pipe", "selftest", .flag = &options.text},
    {0},
};

static const struct cli_verb verbs[] = {
    {.name = "", .help = "investigate the critical and high events on stdin", .run = run_filter},
    {.name = "exec",
     .synopsis = "-- COMMAND [ARGUMENT ...]",
     .help = "run one command in the investigator's sandbox",
     .least_operands = 1,
     .most_operands = CLI_ANY_NUMBER,
     .run = run_exec},
    {.name = "selftest",
     .help = "try each kind of write in the sandbox, and print the measured posture",
     .run = run_selftest},
    {.name = "work",
     .synopsis = "LANE",
     .least_operands = 1,
     .most_operands = 1,
     .run = run_worker},
    {0},
};

int main(int argc, char *argv[]) {
    static const struct cli_program program = {.name = "hook-probe",
                                               .purpose = "investigate alerts, read-only",
                                               .verbs = verbs,
                                               .options = option_table,
                                               .command_at = 2};
    return cli_main(&program, argc, argv);
}
