#include "record/loop.h"

#include "base/clock.h"
#include "base/stint.h"
#include "base/stop.h"
#include "base/text.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <unistd.h>

enum { BATCH_BYTES = 256 * 1024 };

struct loop {
    const struct filter *filter;
    struct reader reader;
    struct scanner scanner;
    struct buffer output;
    long line;
    bool behind;
    bool saw_bad_line;
    bool reader_gone; /* Nobody reads our output any more. */
};

bool loop_is_behind(const struct loop *loop) {
    return loop->behind;
}

struct buffer *loop_output(struct loop *loop) {
    return &loop->output;
}

void loop_print_line(struct loop *loop, const char *line, size_t length) {
    buffer_add(&loop->output, line, length);
    buffer_add_byte(&loop->output, '\n');
}

void loop_print(struct loop *loop, const json_t *record) {
    tree_write(&loop->output, record);
    buffer_add_byte(&loop->output, '\n');
}

static bool write_output(struct loop *loop, struct error *error) {
    struct pollfd out = {.fd = STDOUT_FILENO, .events = POLLOUT};
    for (size_t done = 0; done < loop->output.length && !loop->reader_gone;) {
        size_t size = loop->output.length - done;
        /* Once asked to stop, we do not wait for ever on a reader that is stuck. */
        if (stop_requested()) {
            size = size < PIPE_BUF ? size : PIPE_BUF;
            loop->reader_gone = poll(&out, 1, (int)SECOND) == 0;
        }
        const ssize_t written =
            loop->reader_gone ? 0 : write(STDOUT_FILENO, loop->output.data + done, size);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EPIPE)
            loop->reader_gone = true;
        else if (errno == EAGAIN)
            stop_poll(&out, 1, -1);
        else if (errno != EINTR)
            return fail(error, EX_IOERR, "cannot write the output: %s", strerror(errno));
    }
    buffer_clear(&loop->output);
    return true;
}

static bool end_batch(struct loop *loop, struct error *error) {
    const struct filter *filter = loop->filter;
    if (filter->commit != NULL && !filter->commit(filter->state, error))
        return false;
    const bool ended =
        (filter->crew == NULL || crew_ring(filter->crew, error)) && write_output(loop, error);
    stint_begin();
    return ended;
}

bool loop_breathe(struct loop *loop, struct error *error) {
    const bool due =
        loop->output.length >= BATCH_BYTES || (loop->filter->commit != NULL && stint_is_over());
    return !due || end_batch(loop, error);
}

static bool tick(struct loop *loop, struct error *error) {
    return loop->filter->tick == NULL || loop->filter->tick(loop->filter->state, loop, error);
}

bool loop_take_record(struct loop *loop, const struct record *record, struct error *error) {
    if (text_is(record->kind, "mark")) {
        loop->behind = node_is(node_get(record->root, "behind"), NODE_TRUE);
        if (!tick(loop, error))
            return false;
    }
    const struct filter_step *step = loop->filter->steps;
    while (step->kind != NULL && !text_is(step->kind, record->kind) && !text_is(step->kind, "*"))
        step++;
    const size_t before = loop->output.length;
    if (!step->replaces_line)
        loop_print_line(loop, record->line, record->length);
    if (step->handle == NULL || step->handle(loop->filter->state, record, loop, error))
        return true;
    if (error->status != EX_DATAERR || text_is(record->kind, "reject"))
        return false;
    /* The reject holds the line, and takes its place. */
    buffer_cut(&loop->output, before);
    const struct error cause = *error;
    return loop_reject(loop, record->id.text, cause.message, record->line, record->length, error);
}

bool loop_reject(struct loop *loop, const char *cause, const char *reason, const char *input,
                 size_t length, struct error *error) {
    complain("line %ld: %s", loop->line, reason);
    loop->saw_bad_line = true;
    AUTO_BUFFER line = {0};
    AUTO_SCANNER scanner = {0};
    struct record reject;
    record_reject(&line, cause, reason, input, length);
    if (record_read(&reject, &scanner, line.data, line.length) != NULL)
        return fail(error, EX_SOFTWARE, "line %ld: could not make a reject record", loop->line);
    return loop_take_record(loop, &reject, error);
}

static bool take_unit(struct loop *loop, const struct unit *unit, struct error *error) {
    loop->line = unit->line;
    if (unit->too_long)
        return loop_reject(loop, NULL, "longer than the limit of 128 MiB", unit->text, unit->length,
                           error);
    if (loop->filter->take_unit != NULL)
        return loop->filter->take_unit(loop->filter->state, unit, loop, error);
    struct record record;
    const char *fault = record_read(&record, &loop->scanner, unit->text, unit->length);
    return fault == NULL ? loop_take_record(loop, &record, error)
                         : loop_reject(loop, NULL, fault, unit->text, unit->length, error);
}

static bool take_input(struct loop *loop, struct error *error) {
    if (!reader_fill(&loop->reader, error))
        return false;
    for (struct unit unit; reader_next(&loop->reader, &unit);) {
        if (!take_unit(loop, &unit, error) || !loop_breathe(loop, error))
            return false;
    }
    return !loop->reader.ended || tick(loop, error);
}

static enum backlog_state backlog_state(const struct filter *filter) {
    return filter->backlog != NULL ? filter->backlog->state(filter->state) : BACKLOG_EMPTY;
}

/* Sleeps until there is input, or slow work has news; takes what there is, and prints. */
static bool turn(struct loop *loop, bool reading, struct error *error) {
    const struct filter *filter = loop->filter;
    const enum backlog_state backlog = backlog_state(filter);
    const int input = reading && backlog != BACKLOG_FULL ? STDIN_FILENO : -1;
    bool input_ready = false;
    if (backlog == BACKLOG_EMPTY)
        crew_wait(filter->crew, input, &input_ready, &loop->output);
    else
        filter->backlog->wait(filter->state, input, &input_ready);
    stint_begin();
    return (backlog == BACKLOG_EMPTY || filter->backlog->advance(filter->state, loop, error)) &&
           (!input_ready || take_input(loop, error)) && end_batch(loop, error);
}

static bool run(struct loop *loop, struct error *error) {
    while (!loop->reader.ended && !loop->reader_gone && !stop_requested()) {
        if (!turn(loop, true, error))
            return false;
    }
    /* Closed now, so that the stage before us does not block while slow work finishes. */
    if (!loop->reader.ended)
        close(STDIN_FILENO);
    struct crew *crew = loop->filter->crew;
    while ((crew != NULL && crew_dismiss(crew)) || backlog_state(loop->filter) != BACKLOG_EMPTY) {
        if (!turn(loop, false, error))
            return false;
    }
    return crew == NULL || crew_report(crew, error);
}

bool loop_run(const struct filter *filter, struct error *error) {
    struct loop loop = {.filter = filter,
                        .reader = {.frame = filter->frame, .frame_state = filter->state}};
    stop_catch();
    const bool finished = run(&loop, error);
    reader_release(&loop.reader);
    scanner_release(&loop.scanner);
    buffer_release(&loop.output);
    if (stop_requested() || (finished && loop.reader_gone))
        stop_by_signal(stop_requested() ? stop_requested() : SIGPIPE);
    return finished && (!loop.saw_bad_line || fail(error, EX_DATAERR, "%s", ""));
}
