/* hook-judge: decides whether each event is worth a person's attention. */
#include "cli/cli.h"
#include "judge/judge.h"
#include "record/loop.h"

static bool take_event(void *judge, const struct record *event, struct loop *loop,
                       struct error *error) {
    AUTO_BUFFER line = {0};
    if (!judge_event(judge, event, &line, error))
        return false;
    loop_print_line(loop, line.data, line.length);
    return true;
}

static bool commit(void *state, struct error *error) {
    return ledger_commit(((struct judge *)state)->ledger, error);
}

static bool run_filter(const struct invocation *invocation, struct error *error) {
    static const struct filter_step steps[] = {
        {.kind = "event", .handle = take_event, .replaces_line = true}, {0}};
    AUTO_LEDGER *ledger = NULL;
    struct judge judge;
    return ledger_open(&ledger, invocation->config->state, LEDGER_CREATE, LEDGER_PATIENCE, error) &&
           judge_start(&judge, ledger, invocation->config, error) &&
           loop_run(&(struct filter){.state = &judge, .steps = steps, .commit = commit}, error);
}

int main(int argc, char *argv[]) {
    static const struct cli_verb verbs[] = {
        {.name = "",
         .help = "add an episode and a verdict to each event on stdin",
         .run = run_filter},
        {0},
    };
    static const struct cli_program program = {.name = "hook-judge",
                                               .purpose =
                                                   "decide what is worth a person's attention",
                                               .verbs = verbs};
    return cli_main(&program, argc, argv);
}
