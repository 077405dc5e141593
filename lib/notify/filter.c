#include "notify/filter.h"

#include "base/text.h"
#include "ledger/scratch.h"
#include "ledger/store.h"
#include "notify/courier.h"
#include "notify/deadman.h"
#include "notify/dispatch.h"
#include "press/press.h"
#include "record/loop.h"

#include <unistd.h>

/* A pipeline that still gets marks after this long is not a sweep, and may never end. */
#define SWEEP_LENGTH (2 * SECOND)

struct notifier {
    struct dispatcher dispatcher;
    struct ledger *trusted; /* Where proposals and approvals are loaded from; NULL if nowhere. */
    struct crew crew;
    bool dry;
    bool swept; /* The last mark of a cursor's feed has come. */
    int64_t started_at;
};

static void notifier_release(struct notifier *notifier) {
    dispatcher_release(&notifier->dispatcher);
    crew_release(&notifier->crew);
}

static bool take_record(void *state, const struct record *record, struct loop *loop,
                        struct error *error) {
    (void)loop;
    json_auto_t *tree = tree_from_node(record->root);
    return dispatch_record(&((struct notifier *)state)->dispatcher, tree, error);
}

static bool take_event(void *state, const struct record *event, struct loop *loop,
                       struct error *error) {
    const struct id gate = record_id_in(event, "held");
    if (gate.text[0] == '\0' || node_equals(node_get(event->root, "status"), "expired"))
        return take_record(state, event, loop, error);
    /* Someone who tries the same payload twice at a prompt would otherwise see nothing. */
    if (node_equals(node_get(event->root, "source"), "stdin") && isatty(STDERR_FILENO))
        complain("no card for %s: the judge held it (%s)", event->id.text, gate.text);
    return true;
}

/* Most rejects are not refused presses, and may be huge. */
static bool take_reject(void *state, const struct record *reject, struct loop *loop,
                        struct error *error) {
    return node_get(reject->root, "channel") == NULL || take_record(state, reject, loop, error);
}

/* People act on these cards, so they are made from what the ledger holds, never from stdin. */
static bool take_guarded(void *state, const struct record *record, struct loop *loop,
                         struct error *error) {
    (void)loop;
    struct notifier *notifier = state;
    json_auto_t *stored = NULL;
    if (notifier->trusted != NULL &&
        !store_load(notifier->trusted, record->kind, record->id.text, &stored, error))
        return false;
    /* A dry run has a ledger of its own, where a proposal's buttons will look for its steps. */
    return stored == NULL ||
           ((!notifier->dry || store_tree(notifier->dispatcher.outbox.ledger, stored, error)) &&
            dispatch_record(&notifier->dispatcher, stored, error));
}

/* The filter that took a press committed its refusal, if any, before it passed the line on. */
static bool take_press(void *state, const struct record *press, struct loop *loop,
                       struct error *error) {
    struct ledger *trusted = ((struct notifier *)state)->trusted;
    bool refused = false;
    return (trusted == NULL || press_was_refused(trusted, press->id.text, &refused, error)) &&
           (refused || take_guarded(state, press, loop, error));
}

/* A mark that reaches us has been through every stage before, which is what a ping vouches for. */
static bool take_mark(void *state, const struct record *mark, struct loop *loop,
                      struct error *error) {
    struct notifier *notifier = state;
    bool due = false;
    if (notifier->dry || node_get(mark->root, "cursor") == NULL || loop_is_behind(loop))
        return true;
    notifier->swept = node_is(node_get(mark->root, "last"), NODE_TRUE);
    if (!notifier->swept && clock_elapsed() - notifier->started_at >= SWEEP_LENGTH &&
        !deadman_is_due(&notifier->dispatcher.outbox, &due, error))
        return false;
    if (due)
        crew_call(&notifier->crew, DEADMAN_LANE);
    return true;
}

static const struct filter_step steps[] = {
    {.kind = "event", .handle = take_event},
    {.kind = "report", .handle = take_record},
    {.kind = "proposal", .handle = take_guarded},
    {.kind = "approval", .handle = take_guarded},
    {.kind = "execution", .handle = take_record},
    {.kind = "verification", .handle = take_record},
    {.kind = "ack", .handle = take_record},
    {.kind = "checkpoint", .handle = take_record},
    {.kind = "press", .handle = take_press},
    {.kind = "reject", .handle = take_reject},
    {.kind = "mark", .handle = take_mark},
    {.kind = "*"},
    {0},
};

/* Behind in the feed, the recovery that makes a reminder needless may be yet to come. */
static bool tick(void *state, struct loop *loop, struct error *error) {
    struct dispatcher *dispatcher = &((struct notifier *)state)->dispatcher;
    for (bool more = !loop_is_behind(loop); more;) {
        if (!watch_attend(&dispatcher->watcher, &dispatcher->called, &more, error) ||
            !loop_breathe(loop, error))
            return false;
    }
    return outbox_busy_channels(&dispatcher->outbox, &dispatcher->called, error);
}

static bool commit(void *state, struct error *error) {
    struct notifier *notifier = state;
    struct list *called = &notifier->dispatcher.called;
    for (size_t i = 0; i < called->count; i++)
        crew_call(&notifier->crew, called->items[i]);
    list_release(called);
    return ledger_commit(notifier->dispatcher.outbox.ledger, error);
}

/* At a prompt, a card that waits for its group would otherwise seem to be lost. */
static bool mention_folded(const struct outbox *outbox, struct error *error) {
    AUTO_ROWS rows = sql_query(outbox->ledger,
                               "SELECT count(*) FROM outbox WHERE config = ? AND state = 'folded'",
                               "t", outbox->config->path);
    const int64_t count = rows_next(&rows) ? rows_integer(&rows, 0) : 0;
    if (!rows_end(&rows, error))
        return false;
    if (count > 0)
        complain("%lld related card%s will go with a later run; see hook-notify list",
                 (long long)count, text_plural(count));
    return true;
}

bool notify_filter(const struct config *config, struct error *error) {
    AUTO_LEDGER *ledger = NULL;
    AUTO(notifier_release) struct notifier notifier = {.started_at = clock_elapsed()};
    AUTO(client_release) struct client client = {0};
    if (!ledger_open(&ledger, config->state, LEDGER_CREATE, LEDGER_PATIENCE, error) ||
        !dispatcher_start(&notifier.dispatcher, ledger, config, error))
        return false;
    notifier.trusted = ledger;
    config_export(config);
    const struct outbox *outbox = &notifier.dispatcher.outbox;
    const struct filter filter = {
        .state = &notifier, .steps = steps, .tick = tick, .commit = commit, .crew = &notifier.crew};
    return loop_run(&filter, error) && (!isatty(STDERR_FILENO) || mention_folded(outbox, error)) &&
           (!notifier.swept || deadman_ping(outbox, &client, error));
}

struct worker_state {
    struct courier courier;
    const char *lane;
};

static bool answer_ring(void *state, struct error *error) {
    struct worker_state *worker = state;
    struct courier *courier = &worker->courier;
    return text_is(worker->lane, DEADMAN_LANE)
               ? deadman_ping(&courier->outbox, &courier->client, error)
               : courier_serve(courier, worker->lane, error);
}

bool notify_work(const struct config *config, const char *lane, struct error *error) {
    AUTO_LEDGER *ledger = NULL;
    if (!ledger_open(&ledger, config->state, LEDGER_EXISTING, LEDGER_PATIENCE, error))
        return false;
    struct worker_state worker = {.courier = {.outbox = {ledger, config}, .print = crew_print},
                                  .lane = lane};
    const bool served =
        crew_serve(answer_ring, &worker, error) &&
        (text_is(lane, DEADMAN_LANE) || courier_finish(&worker.courier, lane, error));
    courier_release(&worker.courier);
    return served;
}

bool notify_dry_run(const struct config *config, void (*print)(const json_t *delivery),
                    struct error *error) {
    /* No line is passed on: a mark would move the cursor past cards that were never sent. */
    struct filter_step mute_steps[COUNT(steps)];
    for (size_t i = 0; i < COUNT(steps); i++) {
        mute_steps[i] = steps[i];
        mute_steps[i].replaces_line = true;
    }
    AUTO_LEDGER *real = NULL;
    AUTO_LEDGER *scratch = NULL;
    AUTO(notifier_release) struct notifier notifier = {.dry = true};
    if ((!ledger_open(&real, config->state, LEDGER_EXISTING, LEDGER_PATIENCE, error) &&
         error->status != EX_NOINPUT) ||
        !ledger_open_scratch(&scratch, error) ||
        !dispatcher_start(&notifier.dispatcher, scratch, config, error))
        return false;
    notifier.trusted = real;
    const bool clean = loop_run(&(struct filter){.state = &notifier, .steps = mute_steps}, error);
    if (!clean && error->status != EX_DATAERR)
        return false;
    AUTO_COURIER courier = {.outbox = notifier.dispatcher.outbox, .print = print, .dry = true};
    const struct list *called = &notifier.dispatcher.called;
    for (size_t i = 0; i < called->count; i++) {
        if (!courier_finish(&courier, called->items[i], error))
            return false;
    }
    return clean;
}
