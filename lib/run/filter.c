#include "run/filter.h"

#include "learn/pressed.h"
#include "record/loop.h"
#include "run/case.h"
#include "run/request.h"

enum { DEFAULT_PARALLEL = 2, MOST_PARALLEL = 16 };

struct probe {
    const struct queue *queue;
    struct list levels;
    int64_t lanes; /* One investigation at a time runs in each. */
    struct crew crew;
};

static bool has_level(const struct list *levels, const struct node *level) {
    for (size_t i = 0; i < levels->count; i++) {
        if (node_equals(level, levels->items[i]))
            return true;
    }
    return false;
}

static bool is_wanted(const struct probe *probe, const struct node *event) {
    return !node_is(node_get(event, "held"), NODE_STRING) &&
           (node_is(node_get(event, "task"), NODE_TRUE) ||
            has_level(&probe->levels, node_get(event, "level")) ||
            has_level(&probe->levels, node_get(node_get(event, "verdict"), "importance")));
}

static bool call_workers(void *state, struct loop *loop, struct error *error) {
    (void)loop;
    struct probe *probe = state;
    int64_t length;
    if (!queue_length(probe->queue, probe->lanes, &length, error))
        return false;
    for (int64_t i = 1; i <= length; i++) {
        AUTO_FREE char *lane = xformat("%lld", (long long)i);
        crew_call(&probe->crew, lane);
    }
    return true;
}

static bool take_event(void *state, const struct record *record, struct loop *loop,
                       struct error *error) {
    struct probe *probe = state;
    const struct node *status = node_get(record->root, "status");
    const struct id episode = record_id_in(record, "episode");
    if (node_equals(status, "resolved") || node_equals(status, "expired"))
        return node_equals(node_get(record->root, "held"), "flapping") ||
               case_note_ended(probe->queue, episode.text, error);
    if (!is_wanted(probe, record->root))
        return true;
    json_auto_t *event = tree_from_node(record->root);
    if (episode.text[0] == '\0') /* It has not been through the judge. */
        field_set_text(event, "episode", id_derive(record->id.text, "episode").text);
    return case_admit(probe->queue, event, error) && call_workers(probe, loop, error);
}

static bool take_press(void *state, const struct record *record, struct loop *loop,
                       struct error *error) {
    const struct probe *probe = state;
    return learn_take_press(probe->queue->ledger, probe->queue->config, record, loop, error) &&
           request_by_press(probe->queue, record->id.text, error) &&
           call_workers(state, loop, error);
}

static bool commit(void *state, struct error *error) {
    return ledger_commit(((struct probe *)state)->queue->ledger, error);
}

bool probe_filter_run(const struct queue *queue, struct error *error) {
    static const struct filter_step steps[] = {
        {.kind = "event", .handle = take_event}, {.kind = "press", .handle = take_press}, {0}};
    const struct config_section *section = config_find(queue->config, "probe", "");
    const int64_t parallel = config_number(section, "parallel", DEFAULT_PARALLEL);
    struct probe probe = {.queue = queue,
                          .lanes = parallel < MOST_PARALLEL ? parallel : MOST_PARALLEL};
    config_export(queue->config);
    config_list(section, "levels", &probe.levels);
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
