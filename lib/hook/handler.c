#include "hook/handler.h"

#include "base/file.h"
#include "base/text.h"
#include "hook/journal.h"
#include "hook/watchdog.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <unistd.h>

#define DEFAULT_DEADLINE (5 * SECOND)

enum { READ_SIZE = 64 * 1024 };

/* For the watchdog's thread. Each is set once it will change no more. */
static const struct config *_Atomic known_config;
static const struct hook_event *_Atomic known_event;

static void record_lateness(void) {
    AUTO_HOOK_EVENT unread = {0};
    struct error ignored;
    hook_event_parse(&unread, "", 0, PROVIDER_UNKNOWN, &ignored);
    const struct hook_event *event = known_event != NULL ? known_event : &unread;
    if (event != &unread && !hook_event_is_gate(event))
        return;
    AUTO_HOOK_REPLY reply = {0};
    AUTO_BUFFER out = {0};
    hook_reply_deny(&reply, "deadline", "its deadline passed before it could decide");
    if (event->kind == ON_PERMISSION && hook_reply_render(&reply, event, &out, &out) == EX_OK)
        write_fully(STDOUT_FILENO, out.data, out.length);
    json_auto_t *record = journal_begin(event);
    if (known_config != NULL)
        journal_finish(known_config, record, event, &reply);
}

/* To the end even of one that is too long, since Codex lets a call run if its write fails. */
static void read_payload(struct buffer *text) {
    for (ssize_t got; (got = read_into(STDIN_FILENO, text, READ_SIZE)) != 0;) {
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            return;
        if (text->length > HOOK_PAYLOAD_LIMIT)
            buffer_cut(text, HOOK_PAYLOAD_LIMIT + 1);
    }
}

void hook_discard_payload(void) {
    const int64_t end = clock_elapsed() + 2 * SECOND;
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    AUTO_BUFFER text = {0};
    for (int64_t left; !isatty(STDIN_FILENO) && (left = end - clock_elapsed()) > 0;) {
        buffer_clear(&text);
        if (poll(&input, 1, (int)left) <= 0 || read_into(STDIN_FILENO, &text, READ_SIZE) <= 0)
            return;
    }
}

static bool check_options(const struct hook_options *options, struct error *error) {
    if (options->provider != NULL && hook_provider_find(options->provider) == PROVIDER_UNKNOWN)
        return fail(error, EX_USAGE, "--provider must be claude, codex or gemini");
    return options->posture == NULL || text_among(options->posture, "danger-only read-only") ||
           fail(error, EX_USAGE, "--posture must be danger-only or read-only");
}

static void deny_for_fault(struct hook_call *call, const char *rule, const struct error *error) {
    hook_reply_release(&call->reply);
    hook_reply_deny(&call->reply, rule, "refused, since it cannot decide: %s", error->message);
    call->reply.is_fault = true;
}

static void take_fault(struct hook_call *call, const struct error *error) {
    if (hook_event_is_gate(call->event))
        deny_for_fault(call, "broken-policy", error);
    else
        complain("%s", error->message);
}

static void run_handlers(const struct hook_handler *handler, struct hook_call *call) {
    for (struct error error; handler->handle != NULL && !call->reply.denied; handler++) {
        if (handler->kind != call->event->kind || handler->handle(call, &error))
            continue;
        if (handler->is_optional)
            complain("%s", error.message);
        else
            take_fault(call, &error);
    }
}

static int answer(const struct hook_call *call) {
    AUTO_BUFFER out = {0};
    AUTO_BUFFER err = {0};
    const int status = hook_reply_render(&call->reply, call->event, &out, &err);
    write_fully(STDERR_FILENO, err.data, err.length);
    if (write_fully(STDOUT_FILENO, out.data, out.length))
        return status;
    complain("cannot write the reply: %s", strerror(errno));
    return hook_event_is_gate(call->event) ? HOOK_BLOCKS : EX_OK;
}

/* A broken file still leaves a state folder, in which to record the refusals that it causes. */
static bool load_config(struct config *config, const char *path, struct error *error) {
    const bool loaded = config_load(config, path, error);
    struct error ignored;
    if (!loaded)
        config_release(config);
    if (loaded || config_load(config, "/dev/null", &ignored))
        known_config = config;
    watchdog_allow(config_duration(config_find(config, "guard", ""), "deadline", DEFAULT_DEADLINE));
    return loaded;
}

int hook_serve(const struct hook_handler *handlers, const struct hook_options *options) {
    watchdog_start(DEFAULT_DEADLINE, record_lateness);
    const int64_t started = clock_elapsed();
    AUTO_CONFIG config = {0};
    struct error setup_error, payload_error;
    const bool is_set_up = load_config(&config, options->config_path, &setup_error) &&
                           check_options(options, &setup_error);
    AUTO_BUFFER text = {0};
    read_payload(&text);
    AUTO_HOOK_EVENT event = {0};
    const bool is_read = hook_event_parse(
        &event, buffer_text(&text), text.length,
        hook_provider_find(options->provider != NULL ? options->provider : ""), &payload_error);
    known_event = &event;
    if (is_read && event.kind != ON_BEFORE_TOOL)
        watchdog_never_refuse();

    json_auto_t *record = journal_begin(&event);
    struct hook_call call = {
        .options = options, .config = &config, .event = &event, .record = record};
    if (!is_read)
        deny_for_fault(&call, "bad-payload", &payload_error);
    else if (!is_set_up)
        take_fault(&call, &setup_error);
    else
        run_handlers(handlers, &call);
    if (json_object_get(record, "duration_ms") == NULL)
        field_set_integer(record, "duration_ms", clock_elapsed() - started);
    if (known_config != NULL &&
        (call.is_recorded || call.reply.denied || hook_event_is_gate(&event)))
        journal_finish(&config, record, &event, &call.reply);
    watchdog_stop();
    known_config = NULL;
    known_event = NULL;
    const int status = answer(&call);
    hook_reply_release(&call.reply);
    return status;
}
