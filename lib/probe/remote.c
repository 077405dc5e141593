/* A host that is in trouble may be in other hands, so all that it says is bounded and only text. */
#include "probe/remote.h"

#include "base/built.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/utf8.h"
#include "host/link.h"
#include "secret/redact.h"
#include "json/field.h"

#include <stdlib.h>

/* For the posture checks and for snapshots; and for the way there and back. */
#define PATIENCE MINUTE
#define GRACE (5 * SECOND)

enum { STREAM_LIMIT = 128 * 1024, PARAGRAPH_LIMIT = 4000, SENTENCE_LIMIT = 700 };
enum { WORD_LIMIT = 100, MOST_ITEMS = 32, MOST_PATHS = 1000, LOST = 255 };

struct remote {
    const struct config_section *host;
    struct link *link;
    json_t *greeting;
    struct error fault; /* Its status is 0 while the link stands. */
    char *advice;
    char *advice_for;
};

struct remote *remote_new(const struct config_section *host) {
    struct remote *remote = xalloc(1, sizeof *remote);
    remote->host = host;
    return remote;
}

void remote_release(struct remote **remote) {
    if (*remote == NULL)
        return;
    link_release(&(*remote)->link);
    json_decref((*remote)->greeting);
    free((*remote)->advice);
    free((*remote)->advice_for);
    free(*remote);
    *remote = NULL;
}

/* A stop is accounted for by whoever asked for it. */
const char *remote_fault(const struct remote *remote) {
    return remote->fault.status != 0 && remote->fault.status != EX_TEMPFAIL ? remote->fault.message
                                                                            : NULL;
}

/* One line of at most about limit bytes. The caller frees it. */
static char *line_from(const json_t *value, size_t limit) {
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    AUTO_FREE char *cut = xstrndup(text, utf8_fit(text, strlen(text), limit));
    AUTO_BUFFER visible = {0};
    text_add_visible(&visible, cut);
    return xstrdup(buffer_text(&visible));
}

static json_t *bounded_line(const json_t *value, size_t limit) {
    AUTO_FREE char *line = line_from(value, limit);
    return tree_string(line);
}

static json_t *bounded_check(const json_t *check) {
    return json_pack("{s:o, s:o, s:o}", "check",
                     bounded_line(json_object_get(check, "check"), WORD_LIMIT), "result",
                     bounded_line(json_object_get(check, "result"), WORD_LIMIT), "detail",
                     bounded_line(json_object_get(check, "detail"), SENTENCE_LIMIT));
}

/* Built anew, so that a report has the same shape whatever was sent. */
static json_t *posture_from(const json_t *greeting) {
    static const char *const lists[] = {"openings", "checks", "notes"};
    const json_t *sent = json_object_get(greeting, "posture");
    json_t *posture =
        json_pack("{s:o, s:I, s:o, s:I, s:o, s:o}", "posture",
                  bounded_line(json_object_get(sent, "posture"), WORD_LIMIT), "landlock",
                  (json_int_t)field_integer(sent, "landlock"), "user",
                  bounded_line(json_object_get(sent, "user"), WORD_LIMIT), "refused",
                  (json_int_t)field_integer(sent, "refused"), "hostname",
                  bounded_line(json_object_get(greeting, "hostname"), WORD_LIMIT), "hookline",
                  bounded_line(json_object_get(greeting, "hookline"), WORD_LIMIT));
    for (size_t i = 0; i < COUNT(lists); i++) {
        const json_t *items = json_object_get(sent, lists[i]);
        json_t *kept = json_array();
        for (size_t j = 0; j < json_array_size(items) && j < MOST_ITEMS; j++)
            json_array_append_new(kept,
                                  text_is(lists[i], "checks")
                                      ? bounded_check(json_array_get(items, j))
                                      : bounded_line(json_array_get(items, j), SENTENCE_LIMIT));
        json_object_set_new(posture, lists[i], kept);
    }
    if (json_object_get(sent, "unanswered") != NULL)
        json_object_set_new(posture, "unanswered",
                            bounded_check(json_object_get(sent, "unanswered")));
    return posture;
}

static bool check_greeting(const struct remote *remote, struct error *error) {
    const json_t *greeting = remote->greeting;
    const char *name = remote->host->name;
    AUTO_FREE char *version = line_from(json_object_get(greeting, "hookline"), WORD_LIMIT);
    AUTO_FREE char *refusal = line_from(json_object_get(greeting, "refused"), SENTENCE_LIMIT);
    if (field_integer(greeting, "protocol") != REMOTE_PROTOCOL)
        return fail(error, EX_UNAVAILABLE,
                    "Nothing was checked: %s has hookline %s, with protocol %lld, and this node "
                    "has %s, with protocol %d. Upgrade the older.",
                    name, version, (long long)field_integer(greeting, "protocol"), built_version,
                    REMOTE_PROTOCOL);
    if (*refusal != '\0')
        return fail(error, EX_UNAVAILABLE, "%s refused to be investigated. %s", name, refusal);
    return field_is(json_object_get(greeting, "posture"), "posture", "read-only") ||
           fail(error, EX_UNAVAILABLE, "Nothing was checked: %s did not prove a read-only posture.",
                name);
}

bool remote_open(struct remote *remote, json_t **measured, struct error *error) {
    json_auto_t *greeting =
        json_pack("{s:s, s:i}", "hookline", built_version, "protocol", REMOTE_PROTOCOL);
    *measured = NULL;
    if (!link_open(&remote->link, remote->host, HOST_PROBE, greeting, PATIENCE, &remote->greeting,
                   error))
        return fail(error, EX_UNAVAILABLE, "Nothing was checked: %s.", error->message);
    if (!check_greeting(remote, error))
        return false;
    *measured = posture_from(remote->greeting);
    return true;
}

void remote_describe(const struct remote *remote, struct buffer *out) {
    AUTO_FREE char *reach = line_from(json_object_get(remote->greeting, "reach"), PARAGRAPH_LIMIT);
    buffer_add_text(out, reach);
}

static void add_paths(const json_t *sent, struct list *paths) {
    for (size_t i = 0; i < json_array_size(sent) && i < MOST_PATHS; i++) {
        const char *path = json_string_value(json_array_get(sent, i));
        if (path != NULL && *path == '/')
            list_add(paths, path);
    }
}

void remote_readable(const struct remote *remote, struct list *paths) {
    add_paths(json_object_get(remote->greeting, "read"), paths);
}

/* Takes the request. The answer is a new reference, or NULL once the link has failed. */
static json_t *ask(struct remote *remote, json_t *request, int64_t timeout, const char *expected) {
    json_auto_t *question = request;
    json_auto_t *answer = NULL;
    field_set_integer(question, "timeout_ms", timeout);
    if (remote->fault.status != 0 ||
        !link_ask(remote->link, question, timeout > 0 ? timeout + GRACE : 0, &answer,
                  &remote->fault))
        return NULL;
    if (json_object_get(answer, expected) != NULL || *field_text(answer, "refused") != '\0')
        return json_incref(answer);
    link_hang_up(remote->link);
    error_set(&remote->fault, EX_PROTOCOL, "%s sent an answer that makes no sense",
              remote->host->name);
    return NULL;
}

static void take_stream(const json_t *answer, const char *key, struct buffer *stream) {
    const char *text = field_text(answer, key);
    const size_t length = json_string_length(json_object_get(answer, key));
    const size_t kept = utf8_fit(text, length, STREAM_LIMIT);
    buffer_add(stream, text, kept);
    if (kept < length)
        buffer_printf(stream, "\n[%zu bytes cut]\n", length - kept);
}

static void keep_advice(struct remote *remote, const json_t *answer, const char *errors) {
    AUTO_FREE char *advice = line_from(json_object_get(answer, "advice"), SENTENCE_LIMIT);
    free(remote->advice);
    free(remote->advice_for);
    remote->advice_for = xstrdup(errors);
    remote->advice = *advice != '\0' ? xformat("On %s: %s", remote->host->name, advice)
                     : remote_fault(remote) != NULL
                         ? xformat("What more would have shown: %s.", remote_fault(remote))
                         : NULL;
}

/* With no place for a refusal, it goes among the errors. */
static void run(struct remote *remote, json_t *request, int64_t timeout,
                struct process_result *result, struct buffer *refusal) {
    const int64_t start = clock_elapsed();
    json_auto_t *answer = ask(remote, request, timeout, "exit");
    AUTO_FREE char *reason = line_from(json_object_get(answer, "refused"), SENTENCE_LIMIT);
    result->duration = clock_elapsed() - start;
    if (answer == NULL) {
        result->exit_status = LOST;
        buffer_printf(&result->errors, "%s; nothing more can be run there\n",
                      remote->fault.message);
    } else if (*reason != '\0') {
        result->exit_status = EX_NOPERM;
        buffer_printf(refusal != NULL ? refusal : &result->errors, "%s refused it: %s",
                      remote->host->name, reason);
    } else {
        result->exit_status = (int)(field_integer(answer, "exit") & 0xff);
        result->started = true;
        result->timed_out = json_is_true(json_object_get(answer, "timed_out"));
        take_stream(answer, "output", &result->output);
        take_stream(answer, "errors", &result->errors);
    }
    keep_advice(remote, answer, buffer_text(&result->errors));
}

void remote_shell(struct remote *remote, const char *command, int64_t timeout,
                  struct process_result *result, struct buffer *refusal) {
    run(remote, json_pack("{s:s, s:o}", "do", "shell", "command", tree_string(command)), timeout,
        result, refusal);
}

void remote_run(struct remote *remote, const struct check *check, char *const *argv,
                int64_t timeout, struct process_result *result) {
    json_t *words = json_array(), *request = json_pack("{s:s, s:o}", "do", "run", "argv", words);
    for (; *argv != NULL; argv++)
        json_array_append_new(words, tree_string(*argv));
    if (check != NULL)
        json_object_update_new(
            request, json_pack("{s:o, s:o, s:O, s:o}", "runbook", tree_string(check->runbook),
                               "check", tree_string(check->section->name), "values", check->values,
                               "input", tree_string(check->input)));
    run(remote, request, timeout, result, NULL);
}

void remote_snapshot(struct remote *remote, const char *part, const char *focus,
                     struct process_result *result) {
    run(remote,
        json_pack("{s:s, s:o, s:o}", "do", "snapshot", "part", tree_string(part), "focus",
                  tree_string(focus)),
        PATIENCE, result, NULL);
}

json_t *remote_place(struct remote *remote, const char *path) {
    json_auto_t *answer =
        ask(remote, json_pack("{s:s, s:o}", "do", "place", "path", tree_string(path)), PATIENCE,
            "place");
    json_t *place = json_object();
    AUTO_LIST parts = {0};
    json_object_update(place, json_object_get(answer, "place"));
    add_paths(json_object_get(place, "parts"), &parts);
    json_object_set_new(place, "parts", tree_from_list(&parts));
    return place;
}

/* By now this node's secrets have been taken out of the errors too. */
char *remote_advice(const struct remote *remote, const char *errors) {
    const char *redacted = strstr(errors, REDACTED);
    const bool is_latest =
        remote->advice != NULL &&
        (redacted != NULL ? strncmp(errors, remote->advice_for, (size_t)(redacted - errors)) == 0
                          : text_is(errors, remote->advice_for));
    return is_latest ? xstrdup(remote->advice) : NULL;
}
