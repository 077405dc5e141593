#include "engine/wire.h"

#include "base/text.h"
#include "json/field.h"

enum { LEAST_THINKING = 1024, MOST_BLOCKS = 1000 };

static void cap(const struct model *model, json_t *request, const char *key) {
    const int64_t asked = field_integer(request, key);
    field_set_integer(request, key,
                      asked > 0 && asked < model->max_tokens ? asked : model->max_tokens);
}

static bool has_tools(const json_t *request) {
    return json_array_size(json_object_get(request, "tools")) > 0;
}

static void add_result(json_t *results, json_t *holder, const char *id, const char *member) {
    json_array_append_new(results, json_pack("{s:s, s:O, s:s}", "id", field_text(holder, id),
                                             "holder", holder, "member", member));
}

static void extend_text(json_t *object, const char *key, const char *more) {
    if (*more == '\0')
        return;
    AUTO_FREE char *whole = xformat("%s%s", field_text(object, key), more);
    field_set_text(object, key, whole);
}

/* The object at an index of an array member, both made if need be; NULL if the index is absurd. */
static json_t *slot(json_t *object, const char *key, int64_t index) {
    if (!json_is_array(json_object_get(object, key)))
        json_object_set_new(object, key, json_array());
    json_t *array = json_object_get(object, key);
    while (array != NULL && index < MOST_BLOCKS && (int64_t)json_array_size(array) <= index)
        json_array_append_new(array, json_object());
    return json_array_get(array, (size_t)index);
}

static void limit_anthropic(const struct model *model, json_t *request, bool last) {
    json_t *thinking = json_object_get(request, "thinking");
    cap(model, request, "max_tokens");
    const int64_t most = field_integer(request, "max_tokens");
    if (field_integer(thinking, "budget_tokens") >= most) {
        field_set_integer(thinking, "budget_tokens", most / 2);
        if (most / 2 < LEAST_THINKING)
            json_object_del(request, "thinking");
    }
    if (last && has_tools(request))
        json_object_set_new(request, "tool_choice", json_pack("{s:s}", "type", "none"));
}

static void find_anthropic(json_t *message, json_t *results) {
    json_t *block;
    size_t i;
    json_array_foreach (json_object_get(message, "content"), i, block) {
        if (field_is(block, "type", "tool_result"))
            add_result(results, block, "tool_use_id", "content");
    }
}

/* Counts are cumulative, and one that is null says nothing new. */
static void update_usage(json_t *reply, json_t *usage) {
    const char *key;
    json_t *count;
    json_object_foreach (usage, key, count) {
        if (json_is_number(count))
            json_object_set(json_object_get(reply, "usage"), key, count);
    }
}

static bool gather_anthropic(json_t *reply, json_t *event) {
    json_t *delta = json_object_get(event, "delta");
    json_t *block = text_starts(field_text(event, "type"), "content_block")
                        ? slot(reply, "content", field_integer(event, "index"))
                        : NULL;
    if (field_is(event, "type", "message_start"))
        field_copy(reply, json_object_get(event, "message"), "usage");
    json_object_update(block, json_object_get(event, "content_block"));
    extend_text(block, "text", field_text(delta, "text"));
    extend_text(block, "input", field_text(delta, "partial_json"));
    field_copy(reply, delta, "stop_reason");
    update_usage(reply, json_object_get(event, "usage"));
    return field_is(event, "type", "message_stop");
}

static void limit_chat(const struct model *model, json_t *request, bool last) {
    const bool newer = json_object_get(request, "max_completion_tokens") != NULL ||
                       model_first_manner(model).completion_tokens;
    if (newer)
        json_object_del(request, "max_tokens");
    cap(model, request, newer ? "max_completion_tokens" : "max_tokens");
    if (json_is_true(json_object_get(request, "stream")))
        json_object_set_new(request, "stream_options", json_pack("{s:b}", "include_usage", true));
    if (last && has_tools(request))
        field_set_text(request, "tool_choice", "none");
}

static void find_chat(json_t *message, json_t *results) {
    if (field_is(message, "role", "tool"))
        add_result(results, message, "tool_call_id", "content");
}

/* NULL stands for "[DONE]". */
static bool gather_chat(json_t *reply, json_t *event) {
    json_t *choice = slot(reply, "choices", 0), *part;
    const json_t *news = json_array_get(json_object_get(event, "choices"), 0);
    const json_t *delta = json_object_get(news, "delta");
    size_t i;
    if (json_object_get(choice, "message") == NULL)
        json_object_set_new(choice, "message", json_object());
    json_t *message = json_object_get(choice, "message");
    extend_text(message, "content", field_text(delta, "content"));
    extend_text(choice, "finish_reason", field_text(news, "finish_reason"));
    json_array_foreach (json_object_get(delta, "tool_calls"), i, part) {
        json_t *call = slot(message, "tool_calls", field_integer(part, "index"));
        const json_t *function = json_object_get(part, "function");
        if (*field_text(call, "id") == '\0')
            json_object_update_new(
                call, json_pack("{s:s, s:{}}", "id", field_text(part, "id"), "function"));
        extend_text(json_object_get(call, "function"), "name", field_text(function, "name"));
        extend_text(json_object_get(call, "function"), "arguments",
                    field_text(function, "arguments"));
    }
    if (json_is_object(json_object_get(event, "usage")))
        field_copy(reply, event, "usage");
    return event == NULL;
}

static void limit_responses(const struct model *model, json_t *request, bool last) {
    cap(model, request, "max_output_tokens");
    if (last)
        field_set_text(request, "tool_choice", "none");
}

static void find_responses(json_t *item, json_t *results) {
    if (text_ends(field_text(item, "type"), "_call_output"))
        add_result(results, item, "call_id", "output");
}

static bool gather_responses(json_t *reply, json_t *event) {
    const json_t *whole = json_object_get(event, "response");
    if (field_is(event, "type", "response.output_item.done"))
        json_object_update(
            slot(reply, "output", (int64_t)json_array_size(json_object_get(reply, "output"))),
            json_object_get(event, "item"));
    if (!text_among(field_text(event, "type"), "response.completed response.incomplete"))
        return false;
    field_copy(reply, whole, "usage");
    field_copy(reply, whole, "status");
    field_copy(reply, whole, "incomplete_details");
    if (json_array_size(json_object_get(whole, "output")) > 0)
        field_copy(reply, whole, "output");
    return true;
}

/* Left out are members that reach other servers, use stored state, or cost more than is counted. */
#define COMMON "model stream tools tool_choice temperature top_p metadata "

static const struct wire wires[] = {
    {&anthropic_api, "/v1/messages", "messages",
     COMMON "messages system max_tokens thinking output_config cache_control context_management "
            "stop_sequences top_k",
     limit_anthropic, find_anthropic, gather_anthropic},
    {&chat_api, "/v1/chat/completions", "messages",
     COMMON "messages max_tokens max_completion_tokens response_format reasoning_effort "
            "parallel_tool_calls stop seed",
     limit_chat, find_chat, gather_chat},
    {&responses_api, "/v1/responses", "input",
     COMMON "input instructions max_output_tokens reasoning text include store prompt_cache_key "
            "parallel_tool_calls",
     limit_responses, find_responses, gather_responses},
};

const struct wire *wire_for(const struct model *model) {
    for (size_t i = 1; i < COUNT(wires); i++) {
        if (wires[i].api == model->api)
            return &wires[i];
    }
    return &wires[0];
}

void wire_read(const struct model *model, json_t *reply, struct answer *answer) {
    AUTO_FREE char *body = tree_text(reply);
    json_t *item;
    size_t i;
    model_read(model, body, answer);
    json_array_foreach (json_object_get(reply, "output"), i, item) {
        json_auto_t *input = json_pack("{s:s}", "input", field_text(item, "input"));
        if (field_is(item, "type", "custom_tool_call"))
            answer_add_request(answer, field_text(item, "call_id"), field_text(item, "name"),
                               input);
    }
}
