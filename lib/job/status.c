#include "job/status.h"

#include "base/text.h"
#include "job/runs.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

#define ROW "%-26s  %-7s  %-8s  %-10s  %s\n"

static int64_t time_in(const json_t *run, const char *key) {
    int64_t time = 0;
    return time_parse(field_text(run, key), &time) ? time : 0;
}

/* Neither spawn nor its receiver lived to tell, as after a power cut. */
static bool is_lost(const json_t *run) {
    const int64_t pid = field_integer(run, "pid");
    struct timespec up = {0};
    clock_gettime(CLOCK_BOOTTIME, &up);
    return !text_among(field_text(run, "state"), "ended died") &&
           (time_in(run, "heard_at") < clock_now() - up.tv_sec * SECOND - MINUTE || pid <= 0 ||
            pid > INT32_MAX || (kill((pid_t)pid, 0) != 0 && errno == ESRCH));
}

static void print_row(const json_t *run) {
    const int64_t age = clock_now() - time_in(run, "since");
    const int64_t unit = age < HOUR ? SECOND : age < DAY ? MINUTE : HOUR;
    AUTO_BUFFER agent = {0};
    AUTO_BUFFER place = {0};
    text_add_visible(&agent, field_text(run, "agent"));
    text_add_visible(&place, field_text(run, "folder"));
    if (*field_text(run, "tool") != '\0') {
        buffer_add_text(&place, "  asks about ");
        text_add_visible(&place, field_text(run, "tool"));
    }
    if (field_integer(run, "exit_status") != 0)
        buffer_printf(&place, "  status %" PRId64, field_integer(run, "exit_status"));
    printf(ROW, field_text(run, "run"), field_text(run, "state"),
           duration_format(age > 0 ? age / unit * unit : 0).text, buffer_text(&agent),
           buffer_text(&place));
}

static bool load(const struct config *config, int64_t since, json_t *runs, struct error *error) {
    AUTO_LEDGER *ledger = NULL;
    if (!ledger_open(&ledger, config->state, LEDGER_EXISTING, LEDGER_PATIENCE, error))
        return error->status == EX_NOINPUT;
    return runs_list(ledger, since, runs, error);
}

bool status_print(const struct config *config, bool all, bool as_text, struct error *error) {
    const int64_t since = all ? 0 : clock_now() - DAY;
    json_auto_t *runs = json_array();
    size_t shown = 0;
    if (!load(config, since, runs, error))
        return false;
    for (size_t i = 0; i < json_array_size(runs); i++) {
        json_t *run = json_array_get(runs, i);
        if (is_lost(run))
            field_set_text(run, "state", "lost");
        if (field_is(run, "state", "lost") && time_in(run, "heard_at") < since)
            continue;
        if (as_text && shown++ == 0)
            printf(ROW, "RUN", "STATE", "FOR", "AGENT", "FOLDER");
        AUTO_FREE char *line = as_text ? NULL : tree_text(run);
        if (as_text)
            print_row(run);
        else
            puts(line);
    }
    if (as_text && shown == 0)
        puts("No runs; hook-post spawn starts one.");
    return true;
}
