/* OpenAI's Chat Completions, which llama.cpp, Ollama, vLLM, Z.ai and DeepSeek also speak. */
#include "model/model.h"

#include "json/field.h"

static void offer_tools(json_t *request, const struct question *question) {
    if (json_array_size(question->tools) == 0) /* An empty list is refused. */
        return;
    json_t *tools = json_array(), *tool;
    size_t i;
    json_array_foreach (question->tools, i, tool)
        json_array_append_new(tools, json_pack("{s:s, s:{s:s, s:s, s:O}}", "type", "function",
                                               "function", "name", field_text(tool, "name"),
                                               "description", field_text(tool, "description"),
                                               "parameters", json_object_get(tool, "schema")));
    json_object_set_new(request, "tools", tools);
    if (question->last)
        field_set_text(request, "tool_choice", "none");
}

static json_t *build(const struct model *model, struct manner manner,
                     const struct question *question) {
    json_t *messages = question_messages(question);
    json_array_insert_new(
        messages, 0,
        json_pack("{s:s, s:o}", "role", "system", "content", tree_string(question->system)));
    json_t *request = json_pack("{s:o, s:I, s:o}", "model", tree_string(model->name),
                                manner.completion_tokens ? "max_completion_tokens" : "max_tokens",
                                (json_int_t)model->max_tokens, "messages", messages);
    if (question->tools != NULL)
        offer_tools(request, question);
    else if (manner.format == FORMAT_SCHEMA)
        json_object_set_new(request, "response_format",
                            json_pack("{s:s, s:{s:s, s:b, s:O}}", "type", "json_schema",
                                      "json_schema", "name", "answer", "strict", true, "schema",
                                      question->schema));
    else if (manner.format == FORMAT_JSON)
        json_object_set_new(request, "response_format", json_pack("{s:s}", "type", "json_object"));
    return request;
}

static void read_reply(const json_t *reply, struct answer *answer) {
    const json_t *choice = json_array_get(json_object_get(reply, "choices"), 0);
    json_t *message = json_object_get(choice, "message");
    const json_t *parts = json_object_get(message, "content");
    answer->usage = usage_from_total(json_object_get(reply, "usage"), "prompt_tokens",
                                     "prompt_tokens_details", "completion_tokens");
    if (field_is(choice, "finish_reason", "length"))
        answer->end = ANSWER_CUT;
    if (field_is(choice, "finish_reason", "content_filter") ||
        *field_text(message, "refusal") != '\0')
        answer->end = ANSWER_REFUSED;
    list_add(&answer->texts, field_text(message, "content"));
    for (size_t i = 0; i < json_array_size(parts); i++) {
        if (field_is(json_array_get(parts, i), "type", "text"))
            list_add(&answer->texts, field_text(json_array_get(parts, i), "text"));
    }
    const json_t *calls = json_object_get(message, "tool_calls");
    for (size_t i = 0; i < json_array_size(calls); i++) {
        const json_t *call = json_array_get(calls, i),
                     *function = json_object_get(call, "function");
        answer_add_request(answer, field_text(call, "id"), field_text(function, "name"),
                           json_object_get(function, "arguments"));
    }
    if (json_is_object(message))
        json_array_append(answer->messages, message);
}

static void tell(json_t *history, const json_t *results, const char *text) {
    const json_t *result;
    size_t i;
    json_array_foreach (results, i, result)
        json_array_append_new(history, json_pack("{s:s, s:s, s:s}", "role", "tool", "tool_call_id",
                                                 field_text(result, "id"), "content",
                                                 field_text(result, "text")));
    history_add_text(history, text);
}

const struct model_api chat_api = {.name = "openai",
                                   .default_url = "https://api.openai.com/v1",
                                   .path = "/chat/completions",
                                   .auth = "bearer",
                                   .has_json_mode = true,
                                   .build = build,
                                   .read = read_reply,
                                   .tell = tell};
