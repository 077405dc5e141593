#include "judge/filter.h"

#include "judge/docket.h"
#include "judge/pressed.h"
#include "judge/tick.h"

static bool take_receipt(void *docket, const struct record *receipt, struct loop *loop,
                         struct error *error) {
    (void)loop;
    const struct id name = record_id_in(receipt, "beat");
    json_auto_t *beat = name.text[0] != '\0' ? tree_from_node(receipt->root) : NULL;
    return beat == NULL ||
           heartbeats_note(&((struct docket *)docket)->judge->heartbeats, name.text, beat, error);
}

static bool take_press(void *docket, const struct record *press, struct loop *loop,
                       struct error *error) {
    return judge_take_press(((struct docket *)docket)->judge->ledger, press, loop, error);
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
    return tick_heartbeats(judge, loop_output(loop), error) &&
           tick_configuration(judge, loop_output(loop), error);
}

static bool commit(void *docket, struct error *error) {
    return ledger_commit(((struct docket *)docket)->judge->ledger, error);
}

bool judge_filter(const struct config *config, struct error *error) {
    static const struct filter_step steps[] = {
        {.kind = "event", .handle = docket_take_event, .replaces_line = true},
        {.kind = "mark", .handle = docket_take_mark, .replaces_line = true},
        {.kind = "receipt", .handle = take_receipt},
        {.kind = "press", .handle = take_press},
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
           judge_start(&judge, ledger, config, error) && judge_presses_prepare(ledger, error) &&
           docket_start(&docket, &judge, error) && loop_run(&filter, error);
}
