#include "engine/transcript.h"

#include "base/clock.h"
#include "base/text.h"
#include "probe/annex.h"
#include "json/field.h"

enum { NAME_LIMIT = 64 };

void transcript_start(struct transcript *transcript) {
    transcript->awaited = json_object();
    transcript->told = json_object();
}

void transcript_release(struct transcript *transcript) {
    json_decref(transcript->awaited);
    json_decref(transcript->told);
}

/* Web search, code execution and remote MCP run at the service, outside the sandbox and the bill.
 */
static void keep_own_tools(json_t *holder) {
    json_t *tools = json_object_get(holder, "tools");
    for (size_t i = json_array_size(tools); i > 0; i--) {
        const char *type = field_text(json_array_get(tools, i - 1), "type");
        if (*type != '\0' && !text_among(type, "function custom namespace") &&
            !text_starts(type, "bash_") && !text_starts(type, "text_editor_"))
            json_array_remove(tools, i - 1);
        else
            keep_own_tools(json_array_get(tools, i - 1));
    }
}

static bool is_remote(const json_t *address) {
    const char *url =
        json_is_string(address) ? json_string_value(address) : field_text(address, "url");
    return *url != '\0' && !text_starts(url, "data:");
}

/* An address that the service fetches would be a way out of the sandbox. */
static bool names_address(json_t *tree) {
    const char *key;
    json_t *inner;
    bool found = false;
    for (size_t i = 0; i < json_array_size(tree) && !found; i++)
        found = names_address(json_array_get(tree, i));
    json_object_foreach (tree, key, inner) {
        const bool is_address = text_among(key, "image_url file_url video_url audio_url") ||
                                (text_is(key, "source") && field_is(inner, "type", "url"));
        const bool is_tools_own = text_is(key, "input") && field_is(tree, "type", "tool_use");
        found =
            found || (is_address && is_remote(inner)) || (!is_tools_own && names_address(inner));
    }
    return found;
}

const char *transcript_confine(const struct transcript *transcript, json_t *request) {
    const struct wire *wire = wire_for(transcript->model);
    json_t *history = json_object_get(request, wire->history), *member;
    const char *key;
    void *next;
    if (!json_is_array(history))
        return "the request is not a JSON object with an array of messages";
    json_object_foreach_safe(request, next, key, member) {
        if (strchr(key, ' ') != NULL || !text_among(key, wire->members))
            json_object_del(request, key);
    }
    field_set_text(request, "model", transcript->model->name);
    keep_own_tools(request);
    for (size_t i = 0; i < json_array_size(history); i++)
        keep_own_tools(json_array_get(history, i));
    return names_address(request) ? "the request asks the service to fetch an address" : NULL;
}

static void add_text(struct buffer *out, const json_t *content) {
    if (json_is_string(content))
        buffer_add_text(out, json_string_value(content));
    for (size_t i = 0; i < json_array_size(content); i++) {
        const json_t *text = json_object_get(json_array_get(content, i), "text");
        buffer_printf(out, "%s%s", i > 0 ? "\n" : "",
                      json_is_string(text) ? json_string_value(text) : "[not text, and not shown]");
    }
}

static bool record(struct transcript *transcript, const json_t *request,
                   struct process_result *result, struct error *error) {
    AUTO_FREE char *name = xformat("%.*s", NAME_LIMIT, field_text(request, "name"));
    json_auto_t *members =
        json_pack("{s:o, s:O, s:s, s:o}", "what", tree_string(name), "input",
                  json_object_get(request, "input"), "request", field_text(request, "id"), "engine",
                  tree_string(transcript->engine));
    result->duration = clock_elapsed() - transcript->asked_at;
    return inquiry_add_call(transcript->inquiry, members, result, error);
}

static bool take_result(struct transcript *transcript, const char *id, json_t *holder,
                        const char *member, struct error *error) {
    struct inquiry *inquiry = transcript->inquiry;
    const json_t *request = json_object_get(transcript->awaited, id);
    if (request == NULL &&
        json_object_set(holder, member, json_object_get(transcript->told, id)) == 0)
        return true;
    AUTO_RESULT result = {.exit_status = json_is_true(json_object_get(holder, "is_error"))};
    AUTO_BUFFER text = {0};
    add_text(&text, json_object_get(holder, member));
    annex_keep_output(&result.output, &inquiry->redactor, buffer_text(&text));
    if (request == NULL) { /* The model never asked for it, so it is no evidence. */
        field_set_text(holder, member, result.output.data);
        return true;
    }
    if (!record(transcript, request, &result, error))
        return false;
    const json_t *call = json_array_get(inquiry->calls, json_array_size(inquiry->calls) - 1);
    AUTO_FREE char *told =
        xformat("%s:\n%s", field_text(call, "label"), field_text(call, "output"));
    field_set_text(transcript->told, id, told);
    field_set_text(holder, member, told);
    json_object_del(transcript->awaited, id);
    return true;
}

bool transcript_take_results(struct transcript *transcript, json_t *request, struct error *error) {
    const struct wire *wire = wire_for(transcript->model);
    json_auto_t *results = json_array();
    json_t *item;
    size_t i;
    json_array_foreach (json_object_get(request, wire->history), i, item)
        wire->find_results(item, results);
    json_array_foreach (results, i, item) {
        if (!take_result(transcript, field_text(item, "id"), json_object_get(item, "holder"),
                         field_text(item, "member"), error))
            return false;
    }
    return true;
}

void transcript_await(struct transcript *transcript, const json_t *requests) {
    json_t *request;
    size_t i;
    json_array_foreach (requests, i, request)
        json_object_set(transcript->awaited, field_text(request, "id"), request);
    transcript->asked_at = clock_elapsed();
}

bool transcript_finish(struct transcript *transcript, struct error *error) {
    const char *id;
    json_t *request;
    json_object_foreach (transcript->awaited, id, request) {
        AUTO_RESULT result = {.exit_status = EX_UNAVAILABLE};
        buffer_add_text(&result.errors, "the engine may have run this, but never gave its result");
        if (!record(transcript, request, &result, error))
            return false;
    }
    return true;
}
