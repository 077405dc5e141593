/* OpenAI's Responses API. */
#include "model/model.h"

#include "json/field.h"

static void offer_tools(json_t *request, const struct question *question) {
    /* Nothing is stored there, so its reasoning must come back to us to be replayed. */
    json_object_set_new(request, "include", json_pack("[s]", "reasoning.encrypted_content"));
    if (json_array_size(question->tools) == 0) /* An empty list is refused. */
        return;
    json_t *tools = json_array(), *tool;
    size_t i;
    json_array_foreach (question->tools, i, tool)
        json_array_append_new(tools, json_pack("{s:s, s:s, s:s, s:O, s:b}", "type", "function",
                                               "name", field_text(tool, "name"), "description",
                                               field_text(tool, "description"), "parameters",
                                               json_object_get(tool, "schema"), "strict", false));
    json_object_set_new(request, "tools", tools);
    if (question->last)
        field_set_text(request, "tool_choice", "none");
}

static json_t *build(const struct model *model, struct manner manner,
                     const struct question *question) {
    json_t *request = json_pack("{s:o, s:I, s:b, s:o, s:o}", "model", tree_string(model->name),
                                "max_output_tokens", (json_int_t)model->max_tokens, "store", false,
                                "instructions", tree_string(question->system), "input",
                                question_messages(question));
    if (question->tools != NULL)
        offer_tools(request, question);
    else if (manner.format == FORMAT_SCHEMA)
        json_object_set_new(request, "text",
                            json_pack("{s:{s:s, s:s, s:b, s:O}}", "format", "type", "json_schema",
                                      "name", "answer", "strict", true, "schema",
                                      question->schema));
    else if (manner.format == FORMAT_JSON)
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
        json_t *item = json_array_get(items, i);
        if (field_is(item, "type", "message"))
            read_message(json_object_get(item, "content"), answer);
        if (field_is(item, "type", "function_call"))
            answer_add_request(answer, field_text(item, "call_id"), field_text(item, "name"),
                               json_object_get(item, "arguments"));
        json_array_append(answer->messages, item);
    }
}

static void tell(json_t *history, const json_t *results, const char *text) {
    const json_t *result;
    size_t i;
    json_array_foreach (results, i, result)
        json_array_append_new(history, json_pack("{s:s, s:s, s:s}", "type", "function_call_output",
                                                 "call_id", field_text(result, "id"), "output",
                                                 field_text(result, "text")));
    history_add_text(history, text);
}

const struct model_api responses_api = {.name = "openai-responses",
                                        .default_url = "https://api.openai.com/v1",
                                        .path = "/responses",
                                        .auth = "bearer",
                                        .has_json_mode = true,
                                        .build = build,
                                        .read = read_reply,
                                        .tell = tell};
