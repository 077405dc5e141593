/*
 * From units of input to JSON documents: records are passed on, a receipt's body is unpacked, and
 * whatever cannot be read is rejected. Nobody watches the terminal when a receipt arrives, so there
 * a fault also becomes an event.
 */
#include "dialect/adapter.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/text.h"
#include "dialect/form.h"
#include "dialect/frame.h"
#include "dialect/moment.h"
#include "dialect/payload.h"
#include "dialect/value.h"
#include "secret/payload.h"

#include <ctype.h>

enum { EXCERPT_LIMIT = 1000 };

struct adapter {
    const struct adapter_settings *settings;
    char *const *variables;
    bool takes_text;
    bool took_input;
    long line;
    struct frame input;
    struct workshop workshop;
    struct time_text now;

    /* For the inside of one unit. */
    struct frame body_frame;
    struct buffer body;
    struct buffer decoded;
};

static void adapter_release(struct adapter *adapter) {
    frame_release(&adapter->input);
    frame_release(&adapter->body_frame);
    workshop_release(&adapter->workshop);
    buffer_release(&adapter->body);
    buffer_release(&adapter->decoded);
}

static void start_job(struct job *job, struct adapter *adapter, struct loop *loop,
                      const struct origin *origin) {
    /* Member by member: an initialiser would clear a kilobyte of fault for every line. */
    job->workshop = &adapter->workshop;
    job->loop = loop;
    job->origin = *origin;
    job->line = adapter->line;
    job->alerts = job->events = 0;
    job->has_fault = job->fault_told = false;
    if (origin->dialect != NULL)
        return;
    const struct config *config = adapter->settings->config;
    const char *name = config_text(config_find(config, "source", origin->source), "dialect", NULL);
    struct error fault;
    if (name == NULL || dialect_check(adapter->workshop.dialects, name, &fault)) {
        job->origin.dialect = name;
        return;
    }
    error_prefix(&fault, "[source %s]", origin->source);
    job_set_fault(job, fault.message);
}

static void start_bare_job(struct job *job, struct adapter *adapter, struct loop *loop) {
    const int64_t now = clock_now();
    adapter->now = time_format(now);
    start_job(job, adapter, loop,
              &(struct origin){.source = adapter->settings->source,
                               .at = adapter->now.text,
                               .time = now,
                               .dialect = adapter->settings->dialect,
                               .overrides = &adapter->settings->overrides});
}

/* A recovery makes no card, and a ping no event, so the fault may still be untold. */
static void finish_job(struct job *job) {
    if (!job->has_fault || job->fault_told)
        return;
    AUTO_FREE char *title = xformat("Wrong dialect for the source %s", job->origin.source);
    job_print_card(job, "HooklineWrongDialect", title, job->fault.message, "");
}

static void print_unreadable_card(struct job *job, const char *reason, const char *input,
                                  size_t length) {
    AUTO_FREE char *title = xformat("Unreadable payload from %s: %s", job->origin.source, reason);
    AUTO_BUFFER body = {0};
    buffer_printf(&body,
                  "The sender's payload could not be read, so an alert may be missing: %s.\n"
                  "It is kept whole in the receipt %s.",
                  reason, job->origin.receipt);
    const size_t excerpt = utf8_fit(input, length, EXCERPT_LIMIT);
    if (excerpt > 0 && secret_free_prose(input, excerpt))
        buffer_printf(&body, "\n\nIt begins: %.*s", (int)excerpt, input);
    /* Each different body may be a different page. */
    job_print_card(job, "HooklineUnreadablePayload", title, body.data,
                   digest_hex(digest_of(input, length)).text);
}

/* Ends a job, well or badly. Returns false only for a failure that is not the input's. */
static bool conclude(struct job *job, bool succeeded, const char *input, size_t length,
                     struct error *error) {
    if (!succeeded && error->status != EX_DATAERR)
        return false;
    if (!succeeded) {
        const struct error cause = *error;
        if (!loop_reject(job->loop, job->origin.receipt, cause.message, input, length, error))
            return false;
        if (job->origin.receipt != NULL)
            print_unreadable_card(job, cause.message, input, length);
    }
    finish_job(job);
    return true;
}

static bool take_scanned(struct job *job, const struct scanner *scanner, const char *fault,
                         struct error *error) {
    if (fault != NULL)
        return fail(error, EX_DATAERR, "%s", fault);
    if (scanner->nodes->type < NODE_ARRAY)
        return fail(error, EX_DATAERR, "not a payload: JSON, but neither an object nor a list");
    return payload_take(job, scanner->nodes, error);
}

static bool take_decoded(struct adapter *adapter, struct job *job, struct error *error) {
    struct scanner *scanner = &adapter->body_frame.scanner;
    const char *fault = frame_scan_text(scanner, adapter->decoded.data, adapter->decoded.length);
    return take_scanned(job, scanner, fault, error);
}

static bool decode_form(struct adapter *adapter, const struct job *job, const char *text,
                        size_t length) {
    const struct node *type = node_get(job->origin.headers, "content-type");
    AUTO_FREE char *type_text = type != NULL ? node_text(type) : NULL;
    buffer_clear(&adapter->decoded);
    return form_to_json(&adapter->decoded, text, length,
                        type != NULL && strcasestr(type_text, "urlencoded") != NULL);
}

static bool take_whole(struct adapter *adapter, struct job *job, const struct shape *shape,
                       const char *text, size_t length, struct error *error) {
    struct scanner *scanner = &adapter->body_frame.scanner;
    if (shape->format == FORMAT_ANY && frame_scan_text(scanner, text, length) == NULL &&
        scanner->nodes->type != NODE_NULL)
        return payload_take_whole(job, shape, scanner->nodes, error);
    buffer_clear(&adapter->decoded);
    utf8_add_repaired(&adapter->decoded, text, length);
    const struct node string = {.text = adapter->decoded.data,
                                .length = (uint32_t)adapter->decoded.length,
                                .span = 1,
                                .type = NODE_STRING,
                                .plain = true};
    return payload_take_whole(job, shape, &string, error);
}

/* Takes every document that can be read, and then fails with the first fault, if there was one. */
static bool take_documents(struct frame *frame, struct job *job, const char *text, size_t length,
                           struct error *error) {
    struct error first = {.status = EX_OK};
    for (size_t size; length > 0 && job->alerts <= ALERT_LIMIT; text += size, length -= size) {
        size = frame_next(frame, text, length, 0, true);
        size = size > 0 ? size : length;
        if (frame_is_gap(text, size) ||
            take_scanned(job, &frame->scanner, frame_scan(frame, text, size), error))
            continue;
        if (error->status != EX_DATAERR)
            return false;
        if (first.status == EX_OK)
            first = *error;
    }
    return first.status == EX_OK || fail(error, EX_DATAERR, "%s", first.message);
}

static bool take_body(struct adapter *adapter, struct job *job, struct error *error) {
    const char *text = buffer_text(&adapter->body);
    const size_t length = adapter->body.length;
    const struct shape *whole = payload_whole_shape(job);
    if (whole != NULL)
        return take_whole(adapter, job, whole, text, length, error);
    if (frame_is_gap(text, length))
        return fail(error, EX_DATAERR, "the body is empty");
    struct scanner *scanner = &adapter->body_frame.scanner;
    if (scan_value(scanner, text, length) == SCAN_DONE && scanner->used == length)
        return take_scanned(job, scanner, NULL, error);
    return decode_form(adapter, job, text, length)
               ? take_decoded(adapter, job, error)
               : take_documents(&adapter->body_frame, job, text, length, error);
}

static bool unpack_body(struct buffer *body, const struct node *receipt, struct error *error) {
    const struct node *plain = node_get(receipt, "body"),
                      *base64 = node_get(receipt, "body_base64");
    buffer_clear(body);
    if (value_present(base64) && !value_present(plain)) {
        AUTO_FREE char *encoded = node_text(base64);
        if (!base64_decode(body, encoded, strlen(encoded)))
            return fail(error, EX_DATAERR, "body_base64 is not base64");
    } else if (!node_is(plain, NODE_NULL)) {
        node_add_bytes(body, plain);
    }
    utf8_convert(body);
    return true;
}

static bool take_receipt(void *state, const struct record *receipt, struct loop *loop,
                         struct error *error) {
    static const struct overrides none = {0};
    if (node_get(receipt->root, "beat") != NULL) /* A sign of life, for the judge; no alert. */
        return true;
    struct adapter *adapter = state;
    const struct node *named = node_get(receipt->root, "source");
    AUTO_FREE char *source = value_present(named) ? node_text(named) : xstrdup("unknown");
    AUTO_FREE char *at = node_text(node_get(receipt->root, "at"));
    struct origin origin = {.source = source,
                            .receipt = receipt->id.text,
                            .at = at,
                            .headers = node_get(receipt->root, "headers"),
                            .overrides = &none};
    if (!moment_read(at, &origin.time))
        origin.time = clock_now();
    struct job job;
    start_job(&job, adapter, loop, &origin);
    const bool taken =
        unpack_body(&adapter->body, receipt->root, error) && take_body(adapter, &job, error);
    return conclude(&job, taken, buffer_text(&adapter->body), adapter->body.length, error);
}

/* White space that a string holds is escaped or a plain space, so the rest can all be spaces. */
static bool take_record(struct adapter *adapter, struct record *record, struct loop *loop,
                        struct error *error) {
    if (adapter->input.scanner.loose)
        return loop_reject(loop, NULL,
                           "invalid record: a string holds a control character or is not UTF-8",
                           record->line, record->length, error);
    if (memchr(record->line, '\n', record->length) == NULL)
        return loop_take_record(loop, record, error);
    AUTO_BUFFER line = {0};
    for (size_t i = 0; i < record->length; i++)
        buffer_add_byte(&line, isspace((unsigned char)record->line[i]) ? ' ' : record->line[i]);
    record->line = line.data;
    return loop_take_record(loop, record, error);
}

static bool take_text(struct adapter *adapter, const char *text, size_t length, struct loop *loop,
                      struct error *error) {
    struct job job;
    start_bare_job(&job, adapter, loop);
    buffer_clear(&adapter->body);
    buffer_add(&adapter->body, text, length);
    return conclude(&job, take_body(adapter, &job, error), text, length, error);
}

/* fault is what scanning the unit found. */
static bool take_bare(struct adapter *adapter, struct job *job, const struct unit *unit,
                      const char *fault, struct error *error) {
    const struct shape *whole = job->origin.dialect != NULL ? payload_whole_shape(job) : NULL;
    if (whole != NULL)
        return take_whole(adapter, job, whole, unit->text, unit->length, error);
    if (fault != NULL && decode_form(adapter, job, unit->text, unit->length))
        return take_decoded(adapter, job, error);
    return take_scanned(job, &adapter->input.scanner, fault, error);
}

static bool take_unit(void *state, const struct unit *unit, struct loop *loop,
                      struct error *error) {
    struct adapter *adapter = state;
    adapter->line = unit->line;
    adapter->took_input = true;
    if (adapter->takes_text)
        return take_text(adapter, unit->text, unit->length, loop, error);
    if (frame_is_gap(unit->text, unit->length))
        return true;
    const struct scanner *scanner = &adapter->input.scanner;
    const char *fault = frame_scan(&adapter->input, unit->text, unit->length);
    struct record record;
    if (fault == NULL && adapter->settings->dialect == NULL &&
        record_recognise(&record, scanner->nodes))
        return take_record(adapter, &record, loop, error);
    struct job job;
    start_bare_job(&job, adapter, loop);
    return conclude(&job, take_bare(adapter, &job, unit, fault, error), unit->text, unit->length,
                    error);
}

static size_t frame_input(void *state, const char *bytes, size_t length, size_t seen, bool at_end) {
    struct adapter *adapter = state;
    return adapter->takes_text ? 0 : frame_next(&adapter->input, bytes, length, seen, at_end);
}

/* An environment holds secrets of every name, so one that does not fit is never read as unknown. */
static bool take_variables(void *state, struct loop *loop, struct error *error) {
    struct adapter *adapter = state;
    struct scanner *scanner = &adapter->input.scanner;
    struct job job;
    start_bare_job(&job, adapter, loop);
    form_add_variables(&adapter->body, adapter->variables);
    if (frame_scan_text(scanner, adapter->body.data, adapter->body.length) != NULL ||
        !payload_fits(&job, scanner->nodes))
        return fail(error, EX_DATAERR, "the environment lacks the variables of the dialect \"%s\"",
                    job.origin.dialect);
    return payload_take(&job, scanner->nodes, error);
}

/* A command that failed without a word is still worth the title that it was given. */
static bool take_silence(void *state, struct loop *loop, struct error *error) {
    struct adapter *adapter = state;
    return adapter->took_input || !adapter->takes_text ||
           adapter->settings->overrides.title == NULL || take_text(adapter, "", 0, loop, error);
}

static bool run(const struct adapter_settings *settings, char *const *variables,
                struct error *error) {
    static const struct filter_step steps[] = {{.kind = "receipt", .handle = take_receipt}, {0}};
    AUTO(adapter_release)
    struct adapter adapter = {.settings = settings,
                              .variables = variables,
                              .takes_text =
                                  settings->dialect != NULL &&
                                  dialect_takes_text(settings->dialects, settings->dialect),
                              .line = 1,
                              .workshop = {.dialects = settings->dialects}};
    const struct filter filter = {.state = &adapter,
                                  .steps = steps,
                                  .tick = variables != NULL ? take_variables : take_silence,
                                  .frame = frame_input,
                                  .take_unit = take_unit};
    return loop_run(&filter, error);
}

bool adapter_run(const struct adapter_settings *settings, struct error *error) {
    return run(settings, NULL, error);
}

bool adapter_run_variables(const struct adapter_settings *settings, char *const *variables,
                           struct error *error) {
    return run(settings, variables, error);
}
