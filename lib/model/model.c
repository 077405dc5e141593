#include "model/model.h"

#include "base/text.h"
#include "json/field.h"

#include <stdlib.h>

/* Servers wrap a request in tokens of their own: a chat template, or instructions for a schema. */
enum { DEFAULT_MAX_TOKENS = 2000, WRAPPING_TOKENS = 500, LARGEST_COUNT = 100 * 1000 * 1000 };

#define CACHE_WRITE_PREMIUM 1.25

void model_load(struct model *model, const struct config_section *section) {
    static const struct model_api *const apis[] = {&anthropic_api, &chat_api, &responses_api};
    *model = (struct model){.section = section,
                            .api = apis[0],
                            .name = config_text(section, "name", ""),
                            .max_tokens = config_number(section, "max-tokens", DEFAULT_MAX_TOKENS),
                            .priced = config_amount(section, "price-in", -1) >= 0};
    for (size_t i = 0; i < COUNT(apis); i++) {
        if (text_is(apis[i]->name, config_text(section, "api", NULL)))
            model->api = apis[i];
    }
}

/* The API's path goes before any query, and is not added twice. */
static char *endpoint(const char *base, const char *path) {
    const size_t length = strcspn(base, "?");
    AUTO_BUFFER url = {0};
    buffer_add(&url, base, length);
    while (text_ends(url.data, "/"))
        buffer_cut(&url, url.length - 1);
    if (text_ends(url.data, "/v1") && text_starts(path, "/v1/"))
        path += strlen("/v1");
    buffer_printf(&url, "%s%s", text_ends(url.data, path) ? "" : path, base + length);
    return buffer_detach(&url);
}

bool model_address(const struct model *model, char **url, struct list *headers,
                   struct error *error) {
    AUTO_LIST urls = {0};
    AUTO_LIST keys = {0};
    if (!config_secrets(model->section, "url", &urls, error) ||
        !config_secrets(model->section, "key", &keys, error))
        return false;
    if (keys.count > 0 && strpbrk(keys.items[0], "\r\n") != NULL) {
        error_set(error, EX_CONFIG, "key: it is more than one line");
        return config_blame(model->section, "key", error);
    }
    list_add(headers, "Content-Type: application/json");
    if (model->api->header != NULL)
        list_add(headers, model->api->header);
    const bool bearer = text_is(config_text(model->section, "auth", model->api->auth), "bearer");
    if (keys.count > 0)
        list_adopt(headers, xformat("%s %s", bearer ? "Authorization: Bearer" : "x-api-key:",
                                    keys.items[0]));
    *url = endpoint(urls.count > 0 ? urls.items[0] : model->api->default_url, model->api->path);
    return true;
}

struct manner model_first_manner(const struct model *model) {
    const char *format = config_text(model->section, "format", "schema");
    /* Others get the old name: Ollama would ignore the new one, and so the cap, without a word. */
    const bool openai = strstr(config_text(model->section, "url", model->api->default_url),
                               "api.openai.com") != NULL;
    const char *field =
        config_text(model->section, "max-tokens-field", openai ? "max_completion_tokens" : "");
    return (struct manner){.format = text_is(format, "schema") ? FORMAT_SCHEMA
                                     : text_is(format, "json") && model->api->has_json_mode
                                         ? FORMAT_JSON
                                         : FORMAT_TEXT,
                           .completion_tokens = text_is(field, "max_completion_tokens")};
}

/* No temperature, thinking or prefill is sent, since each is an error on some current model. */
char *model_request(const struct model *model, struct manner manner,
                    const struct question *question) {
    json_auto_t *request = model->api->build(model, manner, question);
    json_auto_t *extra = tree_parse(config_text(model->section, "extra", "{}"));
    json_object_update_recursive(request, extra);
    return tree_text(request);
}

void model_read(const struct model *model, const char *body, struct answer *answer) {
    json_auto_t *reply = tree_parse(body);
    answer->messages = json_array();
    answer->requests = json_array();
    model->api->read(reply, answer);
}

void answer_release(struct answer *answer) {
    list_release(&answer->texts);
    json_decref(answer->messages);
    json_decref(answer->requests);
}

void answer_add_request(struct answer *answer, const char *id, const char *name, json_t *input) {
    const char *text = json_string_value(input);
    json_auto_t *parsed =
        text != NULL ? tree_parse(*text != '\0' ? text : "{}") : json_incref(input);
    json_array_append_new(answer->requests,
                          json_pack("{s:s, s:s, s:O?}", "id", id, "name", name, "input",
                                    json_is_object(parsed) ? parsed : NULL));
}

void history_add_text(json_t *history, const char *text) {
    if (*text != '\0')
        json_array_append_new(
            history, json_pack("{s:s, s:o}", "role", "user", "content", tree_string(text)));
}

json_t *question_messages(const struct question *question) {
    if (question->history != NULL)
        return json_copy(question->history);
    json_t *messages = json_array();
    history_add_text(messages, question->user);
    return messages;
}

double model_cost(const struct model *model, struct usage usage) {
    const struct config_section *section = model->section;
    const double input = config_amount(section, "price-in", 0);
    /* A cache's rates differ from model to model, so the defaults err on the dear side. */
    return ((double)usage.input * input +
            (double)usage.cache_read * config_amount(section, "price-cache-read", input) +
            (double)usage.cache_write *
                config_amount(section, "price-cache-write", input * CACHE_WRITE_PREMIUM) +
            (double)usage.output * config_amount(section, "price-out", 0)) /
           1e6;
}

struct usage model_worst_case(const struct model *model, size_t most_tokens) {
    const int64_t tokens = (int64_t)most_tokens + WRAPPING_TOKENS;
    const struct usage plain = {.known = true, .input = tokens, .output = model->max_tokens};
    const struct usage cached = {.known = true, .cache_write = tokens, .output = model->max_tokens};
    return model_cost(model, cached) > model_cost(model, plain) ? cached : plain;
}

int64_t usage_count(const json_t *object, const char *key) {
    const double count = json_number_value(json_object_get(object, key));
    return count <= 0 ? 0 : count < LARGEST_COUNT ? (int64_t)count : LARGEST_COUNT;
}

struct usage usage_from_total(const json_t *usage, const char *input, const char *details,
                              const char *output) {
    const json_t *parts = json_object_get(usage, details);
    struct usage counted = {.known = json_is_number(json_object_get(usage, input)),
                            .cache_read = usage_count(parts, "cached_tokens"),
                            .cache_write = usage_count(parts, "cache_write_tokens"),
                            .output = usage_count(usage, output)};
    if (counted.cache_read == 0)
        counted.cache_read = usage_count(usage, "prompt_cache_hit_tokens");
    const int64_t rest = usage_count(usage, input) - counted.cache_read - counted.cache_write;
    counted.input = rest > 0 ? rest : 0;
    return counted;
}

static json_t *cost_of(const struct model *model, struct usage usage) {
    if (usage.known && usage_tokens(usage) == 0)
        return json_integer(0);
    return usage.known && model->priced ? json_real(model_cost(model, usage)) : json_null();
}

void model_note_usage(const struct model *model, struct usage usage, json_t *call) {
    json_object_set_new(
        call, "tokens",
        usage.known ? json_pack("{s:I, s:I, s:I, s:I}", "input", (json_int_t)usage.input,
                                "cache_read", (json_int_t)usage.cache_read, "cache_write",
                                (json_int_t)usage.cache_write, "output", (json_int_t)usage.output)
                    : json_null());
    json_object_set_new(call, "cost_usd", cost_of(model, usage));
}
