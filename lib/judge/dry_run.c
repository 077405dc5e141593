/* Prints what a rehearsal comes to. */
#include "judge/filter.h"

#include "judge/rehearsal.h"
#include "ledger/query.h"
#include "record/loop.h"

#include <unistd.h>

struct dry_run {
    struct rehearsal *rehearsal;
    void (*print)(const json_t *record);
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
    run->print(event);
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

bool judge_dry_run(const struct config *config, void (*print)(const json_t *record),
                   struct error *error) {
    static const struct filter_step steps[] = {
        {.kind = "event", .handle = rehearse_event, .replaces_line = true},
        {.kind = "mark", .replaces_line = true}, /* It must move no cursor. */
        {0}};
    AUTO_REHEARSAL rehearsal = {0};
    json_auto_t *totals = record_new("rehearsal", id_fresh().text);
    struct dry_run run = {
        .rehearsal = &rehearsal, .print = print, .totals = totals, .error = error};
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
