/*
 * The node that asks may be in other hands. So nothing that it sends is configuration, and a
 * command runs, in this host's sandbox, only if this host's guard allows it or one of this host's
 * own runbooks makes it.
 */
#include "probe/serve.h"

#include "base/built.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/stop.h"
#include "base/text.h"
#include "config/work.h"
#include "probe/inquiry.h"
#include "probe/reach.h"
#include "probe/remote.h"
#include "probe/runbook.h"
#include "probe/shelf.h"
#include "probe/values.h"
#include "probe/venue.h"
#include "record/proposal.h"
#include "secret/redact.h"
#include "json/field.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* sshd may never learn that a silent client has gone. */
#define IDLE_LIMIT HOUR

enum { REQUEST_LIMIT = 4 * 1024 * 1024, CHUNK = 65536 };

struct server {
    const struct config *config;
    struct venue venue;
    struct policy *policy;
    struct redactor redactor;
    struct runbook runbook; /* The last that was asked for. */
    struct buffer unread;
};

static void server_release(struct server *server) {
    venue_release(&server->venue);
    policy_release(&server->policy);
    redactor_release(&server->redactor);
    runbook_release(&server->runbook);
    buffer_release(&server->unread);
}

static json_t *refuse(const char *reason) {
    return json_pack("{s:o}", "refused", tree_string(reason));
}

static int64_t time_allowed(const struct server *server, const json_t *request) {
    const int64_t own = reach_command_timeout(server->config);
    const int64_t asked = field_integer(request, "timeout_ms");
    return asked > 0 && (asked < own || own == 0) ? asked : own;
}

static json_t *tell_result(const struct server *server, const struct process_result *result) {
    json_t *answer = json_object();
    record_set_result(answer, result);
    AUTO_FREE char *advice = venue_advice(&server->venue, field_text(answer, "errors"));
    field_set_text(answer, "advice", advice);
    return answer;
}

static json_t *serve_shell(struct server *server, const json_t *request) {
    AUTO_RESULT result = {0};
    AUTO_BUFFER refusal = {0};
    venue_shell(&server->venue, server->policy, field_text(request, "command"),
                time_allowed(server, request), &result, &refusal);
    return refusal.length > 0 ? refuse(refusal.data) : tell_result(server, &result);
}

static void load_runbook(struct server *server, const char *name) {
    if (text_is(server->runbook.name, name))
        return;
    AUTO_SHELF shelf = {0};
    struct error broken; /* It is then as good as missing. */
    runbook_release(&server->runbook);
    shelf_fill(&shelf, server->config);
    for (size_t i = 0; i < shelf.names.count; i++) {
        if (text_is(shelf.names.items[i], name) &&
            runbook_load(&server->runbook, shelf.paths.items[i], &broken))
            server->runbook.name = xstrdup(name);
    }
}

static bool values_fit(const struct config *rules, const json_t *values) {
    config_foreach (section, rules, "value") {
        const char *text = json_string_value(json_object_get(values, section->name));
        if (text != NULL && values_fault(text, config_text(section, "type", "word")) != NULL)
            return false;
    }
    return true;
}

/* What our own copy of a check would run, given values that are trusted no more than an alert's. */
static bool make_own_command(struct server *server, const json_t *request, struct list *argv) {
    load_runbook(server, field_text(request, "runbook"));
    if (server->runbook.name == NULL)
        return false;
    const struct config *rules = &server->runbook.rules;
    const struct check check = {.section =
                                    config_find(rules, "check", field_text(request, "check")),
                                .values = json_object_get(request, "values"),
                                .input = field_text(request, "input")};
    struct error unfit;
    return check.section != NULL && config_text(check.section, "snapshot", NULL) == NULL &&
           values_fit(rules, check.values) && check_command(&check, argv, &unfit) &&
           argv->count > 0;
}

/* Every word is quoted, so that none is taken for a keyword of the shell. */
static bool guard_allows_words(const struct server *server, const struct list *argv,
                               struct buffer *reason) {
    AUTO_BUFFER command = {0};
    for (size_t i = 0; i < argv->count; i++) {
        buffer_add_text(&command, i > 0 ? " '" : "'");
        for (const char *at = argv->items[i]; *at != '\0'; at++)
            buffer_add(&command, *at == '\'' ? "'\\''" : at, *at == '\'' ? strlen("'\\''") : 1);
        buffer_add_byte(&command, '\'');
    }
    return guard_allows(server->policy, buffer_text(&command), reason);
}

static json_t *serve_run(struct server *server, const json_t *request) {
    AUTO_LIST asked = {0};
    AUTO_LIST own = {0};
    AUTO_BUFFER reason = {0};
    if (!tree_to_list(json_object_get(request, "argv"), &asked) || asked.count == 0)
        return refuse("there is no command");
    const char *runbook = field_text(request, "runbook");
    const bool is_own = *runbook != '\0' && make_own_command(server, request, &own);
    const bool is_allowed = guard_allows_words(server, &asked, &reason);
    if (!is_own && !is_allowed) {
        AUTO_FREE char *missing =
            xformat("its guard cannot vouch for the check, and its own runbooks lack it; copy "
                    "\"%.100s\" to %s/runbooks there",
                    runbook, server->config->folder);
        return refuse(*runbook != '\0' ? missing : buffer_text(&reason));
    }
    AUTO_RESULT result = {0};
    venue_run(&server->venue, (const char *const *)(is_allowed ? asked : own).items,
              time_allowed(server, request), &result);
    return tell_result(server, &result);
}

static json_t *serve_snapshot(struct server *server, const json_t *request) {
    AUTO_RESULT result = {0};
    venue_snapshot(&server->venue, field_text(request, "part"), field_text(request, "focus"),
                   &result);
    return tell_result(server, &result);
}

static json_t *serve_place(struct server *server, const json_t *request) {
    return json_pack("{s:o}", "place", venue_place(&server->venue, field_text(request, "path")));
}

static json_t *serve_one(struct server *server, const json_t *request) {
    static const struct {
        const char *name;
        json_t *(*serve)(struct server *, const json_t *);
    } services[] = {{"shell", serve_shell},
                    {"run", serve_run},
                    {"snapshot", serve_snapshot},
                    {"place", serve_place}};
    for (size_t i = 0; i < COUNT(services); i++) {
        if (field_is(request, "do", services[i].name))
            return services[i].serve(server, request);
    }
    AUTO_FREE char *reason = xformat("hookline %s knows no such request", built_version);
    return refuse(reason);
}

/* Fails with a sentence for the other node's report. */
static bool prepare(struct server *server, const json_t *greeting, json_t *answer,
                    struct error *error) {
    const struct config *config = server->config;
    json_t *posture = NULL;
    if (field_integer(greeting, "protocol") != REMOTE_PROTOCOL)
        return fail(error, EX_PROTOCOL, "It speaks only protocol %d.", REMOTE_PROTOCOL);
    if (config_is_work_node(config))
        return fail(error, EX_NOPERM, "It is a work node, and takes only signed plans.");
    if (!policy_load(&server->policy, config, error))
        return fail(error, error->status, "Its guard's policy is broken: %s.", error->message);
    if (!venue_open(&server->venue, config, &posture, error))
        return false;
    AUTO_BUFFER reach = {0};
    AUTO_LIST readable = {0};
    venue_describe(&server->venue, &reach);
    venue_readable(&server->venue, config, &readable);
    json_object_update_new(answer,
                           json_pack("{s:o, s:o, s:o}", "posture", posture, "reach",
                                     tree_string(reach.data), "read", tree_from_list(&readable)));
    return true;
}

static bool reply(struct server *server, const json_t *answer, struct error *error) {
    json_auto_t *clean = redact_tree(&server->redactor, answer);
    AUTO_BUFFER line = {0};
    tree_write(&line, clean);
    buffer_add_byte(&line, '\n');
    return write_fully(STDOUT_FILENO, line.data, line.length) ||
           fail(error, EX_IOERR, "cannot answer: %s", strerror(errno));
}

/* Leaves *request NULL once there will be no more. */
static bool receive(struct server *server, json_t **request, struct error *error) {
    struct buffer *unread = &server->unread;
    char *end;
    while (unread->length == 0 || (end = memchr(unread->data, '\n', unread->length)) == NULL) {
        struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
        if (unread->length > REQUEST_LIMIT)
            return fail(error, EX_DATAERR, "a request is longer than 4 MiB");
        if (stop_poll(&input, 1, IDLE_LIMIT) <= 0 || read_into(STDIN_FILENO, unread, CHUNK) <= 0)
            return true;
    }
    *end = '\0';
    *request = tree_parse(unread->data);
    buffer_drop(unread, (size_t)(end - unread->data) + 1);
    return json_is_object(*request) || fail(error, EX_DATAERR, "a request is not a JSON object");
}

static bool greet(struct server *server, struct error *error) {
    json_auto_t *greeting = NULL;
    if (!receive(server, &greeting, error))
        return false;
    json_auto_t *answer =
        json_pack("{s:s, s:i, s:o}", "hookline", built_version, "protocol", REMOTE_PROTOCOL,
                  "hostname", tree_string(server->venue.name.text));
    if (greeting == NULL)
        return fail(error, EX_PROTOCOL, "no greeting came; see hookline-hosts(7)");
    const bool ready = prepare(server, greeting, answer, error);
    if (!ready)
        field_set_text(answer, "refused", error->message);
    return reply(server, answer, error) && (ready || fail(error, error->status, "%s", ""));
}

/* sshd sends no signal to a command without a terminal; it only closes its end. */
static bool nobody_listens(void *unused) {
    (void)unused;
    struct pollfd output = {.fd = STDOUT_FILENO};
    return poll(&output, 1, 0) > 0;
}

bool serve_requests(const struct config *config, struct error *error) {
    if (isatty(STDIN_FILENO))
        return fail(error, EX_USAGE, "serve is for sshd to start; see hookline-hosts(7)");
    AUTO(server_release) struct server server = {.config = config};
    inquiry_learn_secrets(&server.redactor, config);
    venue_choose(&server.venue, config, NULL);
    stop_catch();
    stop_also_when(nobody_listens, NULL);
    bool served = greet(&server, error);
    while (served && !stop_requested()) {
        json_auto_t *request = NULL;
        served = receive(&server, &request, error);
        if (!served || request == NULL)
            break;
        json_auto_t *answer = serve_one(&server, request);
        served = stop_requested() || reply(&server, answer, error);
    }
    stop_also_when(NULL, NULL);
    return served;
}
