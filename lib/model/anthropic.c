/* Anthropic's Messages API. */
#include "model/model.h"

#include "base/text.h"
#include "json/field.h"

static void offer_tools(json_t *request, struct manner manner, const struct question *question) {
    if (json_array_size(question->tools) == 0) /* An empty list is refused. */
        return;
    json_t *tools = json_array(), *tool;
    size_t i;
    json_array_foreach (question->tools, i, tool)
        json_array_append_new(tools, json_pack("{s:s, s:s, s:O}", "name", field_text(tool, "name"),
                                               "description", field_text(tool, "description"),
                                               "input_schema", json_object_get(tool, "schema")));
    json_object_set_new(request, "tools", tools);
    if (question->last)
        json_object_set_new(request, "tool_choice", json_pack("{s:s}", "type", "none"));
    if (!manner.fixed_cache)
        json_object_set_new(request, "cache_control", json_pack("{s:s}", "type", "ephemeral"));
}

static json_t *build(const struct model *model, struct manner manner,
                     const struct question *question) {
    json_t *request =
        json_pack("{s:o, s:I, s:[{s:s, s:o, s:{s:s}}], s:o}", "model", tree_string(model->name),
                  "max_tokens", (json_int_t)model->max_tokens, "system", "type", "text", "text",
                  tree_string(question->system), "cache_control", "type", "ephemeral", "messages",
                  question_messages(question));
    if (question->tools != NULL)
        offer_tools(request, manner, question);
    else if (manner.format == FORMAT_SCHEMA)
        json_object_set_new(request, "output_config",
                            json_pack("{s:{s:s, s:O}}", "format", "type", "json_schema", "schema",
                                      question->schema));
    return request;
}

static void read_reply(const json_t *reply, struct answer *answer) {
    const json_t *usage = json_object_get(reply, "usage");
    json_t *blocks = json_object_get(reply, "content");
    answer->usage = (struct usage){.known = json_is_number(json_object_get(usage, "input_tokens")),
                                   .input = usage_count(usage, "input_tokens"),
                                   .cache_read = usage_count(usage, "cache_read_input_tokens"),
                                   .cache_write = usage_count(usage, "cache_creation_input_tokens"),
                                   .output = usage_count(usage, "output_tokens")};
    if (text_among(field_text(reply, "stop_reason"), "max_tokens model_context_window_exceeded"))
        answer->end = ANSWER_CUT;
    if (field_is(reply, "stop_reason", "refusal"))
        answer->end = ANSWER_REFUSED;
    for (size_t i = 0; i < json_array_size(blocks); i++) {
        const json_t *block = json_array_get(blocks, i);
        if (field_is(block, "type", "text"))
            list_add(&answer->texts, field_text(block, "text"));
        if (field_is(block, "type", "tool_use"))
            answer_add_request(answer, field_text(block, "id"), field_text(block, "name"),
                               json_object_get(block, "input"));
    }
    if (json_array_size(blocks) > 0)
        json_array_append_new(answer->messages,
                              json_pack("{s:s, s:O}", "role", "assistant", "content", blocks));
}

/* Every result goes in one message, ahead of any text. */
static void tell(json_t *history, const json_t *results, const char *text) {
    if (json_array_size(results) == 0) {
        history_add_text(history, text);
        return;
    }
    json_t *blocks = json_array(), *result;
    size_t i;
    json_array_foreach (results, i, result)
        json_array_append_new(blocks, json_pack("{s:s, s:s, s:s, s:O}", "type", "tool_result",
                                                "tool_use_id", field_text(result, "id"), "content",
                                                field_text(result, "text"), "is_error",
                                                json_object_get(result, "failed")));
    if (*text != '\0')
        json_array_append_new(blocks,
                              json_pack("{s:s, s:o}", "type", "text", "text", tree_string(text)));
    json_array_append_new(history, json_pack("{s:s, s:o}", "role", "user", "content", blocks));
}

const struct model_api anthropic_api = {.name = "anthropic",
                                        .default_url = "https://api.anthropic.com",
                                        .path = "/v1/messages",
                                        .auth = "x-api-key",
                                        .header = "anthropic-version: 2023-06-01",
                                        .build = build,
                                        .read = read_reply,
                                        .tell = tell};
