/* Anthropic's Messages API. */
#include "model/model.h"

#include "base/text.h"
#include "json/field.h"

static json_t *build(const struct model *model, struct manner manner,
                     const struct question *question) {
    json_t *request =
        json_pack("{s:o, s:I, s:[{s:s, s:o, s:{s:s}}], s:[{s:s, s:o}]}", "model",
                  tree_string(model->name), "max_tokens", (json_int_t)model->max_tokens, "system",
                  "type", "text", "text", tree_string(question->system), "cache_control", "type",
                  "ephemeral", "messages", "role", "user", "content", tree_string(question->user));
    if (manner.format == FORMAT_SCHEMA)
        json_object_set_new(request, "output_config",
                            json_pack("{s:{s:s, s:O}}", "format", "type", "json_schema", "schema",
                                      question->schema));
    return request;
}

static void read_reply(const json_t *reply, struct answer *answer) {
    const json_t *usage = json_object_get(reply, "usage"),
                 *blocks = json_object_get(reply, "content");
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
        if (field_is(json_array_get(blocks, i), "type", "text"))
            list_add(&answer->texts, field_text(json_array_get(blocks, i), "text"));
    }
}

const struct model_api anthropic_api = {.name = "anthropic",
                                        .default_url = "https://api.anthropic.com",
                                        .path = "/v1/messages",
                                        .auth = "x-api-key",
                                        .header = "anthropic-version: 2023-06-01",
                                        .build = build,
                                        .read = read_reply};
