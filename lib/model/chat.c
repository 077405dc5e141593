/* OpenAI's Chat Completions, which llama.cpp, Ollama, vLLM, Z.ai and DeepSeek also speak. */
#include "model/model.h"

#include "json/field.h"

static json_t *build(const struct model *model, struct manner manner,
                     const struct question *question) {
    json_t *request = json_pack(
        "{s:o, s:I, s:[{s:s, s:o}, {s:s, s:o}]}", "model", tree_string(model->name),
        manner.completion_tokens ? "max_completion_tokens" : "max_tokens",
        (json_int_t)model->max_tokens, "messages", "role", "system", "content",
        tree_string(question->system), "role", "user", "content", tree_string(question->user));
    if (manner.format == FORMAT_SCHEMA)
        json_object_set_new(request, "response_format",
                            json_pack("{s:s, s:{s:s, s:b, s:O}}", "type", "json_schema",
                                      "json_schema", "name", "answer", "strict", true, "schema",
                                      question->schema));
    if (manner.format == FORMAT_JSON)
        json_object_set_new(request, "response_format", json_pack("{s:s}", "type", "json_object"));
    return request;
}

static void read_reply(const json_t *reply, struct answer *answer) {
    const json_t *choice = json_array_get(json_object_get(reply, "choices"), 0);
    const json_t *message = json_object_get(choice, "message");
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
}

const struct model_api chat_api = {.name = "openai",
                                   .default_url = "https://api.openai.com/v1",
                                   .path = "/chat/completions",
                                   .auth = "bearer",
                                   .has_json_mode = true,
                                   .build = build,
                                   .read = read_reply};
