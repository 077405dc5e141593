/* OpenAI's Responses API. */
#include "model/model.h"

#include "json/field.h"

static json_t *build(const struct model *model, struct manner manner,
                     const struct question *question) {
    json_t *request =
        json_pack("{s:o, s:I, s:b, s:o, s:[{s:s, s:o}]}", "model", tree_string(model->name),
                  "max_output_tokens", (json_int_t)model->max_tokens, "store", false,
                  "instructions", tree_string(question->system), "input", "role", "user", "content",
                  tree_string(question->user));
    if (manner.format == FORMAT_SCHEMA)
        json_object_set_new(request, "text",
                            json_pack("{s:{s:s, s:s, s:b, s:O}}", "format", "type", "json_schema",
                                      "name", "answer", "strict", true, "schema",
                                      question->schema));
    if (manner.format == FORMAT_JSON)
        json_object_set_new(request, "text",
                            json_pack("{s:{s:s}}", "format", "type", "json_object"));
    return request;
}

static void read_message(const json_t *parts, struct answer *answer) {
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const json_t *part = json_array_get(parts, i);
        if (field_is(part, "type", "output_text"))
            list_add(&answer->texts, field_text(part, "text"));
        if (field_is(part, "type", "refusal"))
            answer->end = ANSWER_REFUSED;
    }
}

static void read_reply(const json_t *reply, struct answer *answer) {
    const json_t *items = json_object_get(reply, "output");
    answer->usage = usage_from_total(json_object_get(reply, "usage"), "input_tokens",
                                     "input_tokens_details", "output_tokens");
    if (field_is(reply, "status", "incomplete"))
        answer->end =
            field_is(json_object_get(reply, "incomplete_details"), "reason", "content_filter")
                ? ANSWER_REFUSED
                : ANSWER_CUT;
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (field_is(json_array_get(items, i), "type", "message"))
            read_message(json_object_get(json_array_get(items, i), "content"), answer);
    }
}

const struct model_api responses_api = {.name = "openai-responses",
                                        .default_url = "https://api.openai.com/v1",
                                        .path = "/responses",
                                        .auth = "bearer",
                                        .has_json_mode = true,
                                        .build = build,
                                        .read = read_reply};
