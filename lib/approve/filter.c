#include "approve/filter.h"

#include "approve/fixes.h"
#include "approve/pressed.h"
#include "approve/settle.h"

struct approver {
    const struct config *config;
    struct ledger *ledger;
    struct crew crew;
};

#define AUTO_APPROVER AUTO(approver_release) struct approver

static void approver_release(struct approver *approver) {
    crew_release(&approver->crew);
    ledger_close(&approver->ledger);
}

static bool settle(const struct approver *approver, bool on_time, struct loop *loop,
                   struct error *error) {
    json_auto_t *made = json_array();
    if (!settle_fixes(approver->ledger, approver->config, on_time, made, error))
        return false;
    for (size_t i = 0; i < json_array_size(made); i++)
        loop_print(loop, json_array_get(made, i));
    return true;
}

/* The line is only a cue to look: what counts is what the judge and the fix stored. */
static bool take_event(void *state, const struct record *event, struct loop *loop,
                       struct error *error) {
    return !node_equals(node_get(event->root, "status"), "resolved") ||
           settle(state, false, loop, error);
}

static bool call_worker(struct approver *approver, struct error *error) {
    bool any;
    if (!approve_has_queued(approver->ledger, approver->config, &any, error))
        return false;
    if (any)
        crew_call(&approver->crew, "fixes");
    return true;
}

static bool take_press(void *state, const struct record *press, struct loop *loop,
                       struct error *error) {
    struct approver *approver = state;
    return approve_take_press(approver->ledger, approver->config, press, loop, error) &&
           call_worker(approver, error);
}

static bool tick(void *state, struct loop *loop, struct error *error) {
    return settle(state, !loop_is_behind(loop), loop, error) && call_worker(state, error);
}

static bool commit(void *state, struct error *error) {
    return ledger_commit(((struct approver *)state)->ledger, error);
}

bool approve_filter(const struct config *config, struct error *error) {
    static const struct filter_step steps[] = {
        {.kind = "event", .handle = take_event}, {.kind = "press", .handle = take_press}, {0}};
    AUTO_APPROVER approver = {.config = config};
    const struct filter filter = {
        .state = &approver, .steps = steps, .tick = tick, .commit = commit, .crew = &approver.crew};
    config_export(config);
    return ledger_open(&approver.ledger, config->state, LEDGER_CREATE, LEDGER_PATIENCE, error) &&
           fixes_prepare(approver.ledger, error) && loop_run(&filter, error);
}

static bool drain(void *state, struct error *error) {
    const struct approver *approver = state;
    return approve_drain(approver->ledger, approver->config, error);
}

bool approve_work(const char *config_path, struct error *error) {
    AUTO_CONFIG config = {0};
    AUTO_APPROVER approver = {.config = &config};
    return config_salvage(&config, config_path, error) &&
           ledger_open(&approver.ledger, config.state, LEDGER_EXISTING, LEDGER_PATIENCE, error) &&
           crew_serve(drain, &approver, error);
}
