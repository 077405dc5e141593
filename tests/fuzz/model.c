/* What models and their neighbours send: replies, streams, errors, MCP tools and agents' hooks. */
#include "fuzz.h"

#include "client/stream.h"
#include "engine/wire.h"
#include "hook/event.h"
#include "mcp/offer.h"
#include "model/prose.h"
#include "model/refusal.h"

#define PRICED "name = m\nprice-in = 1\nprice-out = 5\n"
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

/* No reply can earn money back, or bring a tool call that lacks a part. */
static void check_answer(const struct model *model, const struct answer *answer) {
    const struct usage usage = answer->usage;
    require(usage.input >= 0 && usage.output >= 0);
    require(usage.cache_read >= 0 && usage.cache_write >= 0);
    require(model_cost(model, usage) >= 0 && model_cost(model, usage) < 1e4);
    for (size_t i = 0; i < json_array_size(answer->requests); i++) {
        const json_t *request = json_array_get(answer->requests, i);
        const json_t *given = json_object_get(request, "input");
        require(json_is_string(json_object_get(request, "id")));
        require(json_is_string(json_object_get(request, "name")));
        require(json_is_object(given) || json_is_null(given));
    }
    for (size_t i = 0; i < answer->texts.count; i++) {
        json_auto_t *found = prose_find_object(answer->texts.items[i], "importance");
        require(found == NULL || json_is_object(found));
    }
}

static void check_whole(const struct model *model, const char *body) {
    AUTO(answer_release) struct answer answer = {0};
    model_read(model, body, &answer);
    check_answer(model, &answer);

    AUTO_REPLY reply = {.status = 400};
    struct manner manner = model_first_manner(model);
    buffer_add_text(&reply.body, body);
    for (int attempts = 0;; attempts++) { /* A server cannot have us adapt for ever. */
        const struct refusal refusal = refusal_read(model, &reply, &manner);
        require(text_ends(refusal.reason, "HTTP 400") || strstr(refusal.reason, "HTTP 400: "));
        free(refusal.reason);
        if (refusal.remedy != REMEDY_ADAPT)
            return;
        require(attempts < 3);
    }
}

static void read_events(struct list *events, const struct input *input, bool in_pieces) {
    AUTO_BUFFER arrived = {0};
    AUTO_BUFFER data = {0};
    for (size_t at = 0, size; at < input->length; at += size) {
        size = in_pieces ? fuzz_piece(input, at) : input->length;
        buffer_add(&arrived, input->bytes + at, size);
        while (stream_next_event(&arrived, &data))
            list_add(events, data.data);
    }
}

static void check_gathered(const struct model *model, const struct list *events) {
    json_auto_t *reply = json_object();
    for (size_t i = 0; i < events->count; i++) {
        json_auto_t *event = tree_parse(events->items[i]);
        if (wire_for(model)->gather(reply, event))
            break;
    }
    AUTO(answer_release) struct answer answer = {0};
    wire_read(model, reply, &answer);
    check_answer(model, &answer);
}

static bool is_fit_name(const char *name) {
    return *name != '\0' && strlen(name) <= 64 && name[strspn(name, NAME_CHARACTERS)] == '\0';
}

/* One bad name would have a service refuse the whole request. */
static void check_tool(const json_t *tool) {
    static struct redactor redactor;
    json_auto_t *offer =
        mcp_offer_make(&(struct mcp_entry){.name = "s", .redactor = &redactor}, tool);
    const json_t *schema = json_object_get(offer, "schema");
    require(is_fit_name(field_text(offer, "name")) && field_is(schema, "type", "object"));
    require(fuzz_is_printable(field_text(offer, "description"), ""));
    require(strlen(field_text(offer, "description")) <= 1024);
    const char *name;
    json_t *property;
    json_object_foreach (json_object_get(schema, "properties"), name, property)
        require(is_fit_name(name) && json_is_object(property));
    AUTO_FREE char *text = tree_text(offer);
    require(strlen(text) < 128 * 1024);
    json_decref(mcp_offer_arguments(tool, json_object_get(schema, "properties")));
}

static void check_hook(const struct input *input) {
    AUTO_HOOK_EVENT event = {0};
    struct error error;
    const bool read =
        hook_event_parse(&event, input->bytes, input->length, PROVIDER_UNKNOWN, &error);
    const char *const texts[] = {event.name,   event.session,   event.cwd,     event.agent_type,
                                 event.task,   event.tool_name, event.call_id, event.command,
                                 event.folder, event.output};
    for (size_t i = 0; i < COUNT(texts); i++)
        require(texts[i] != NULL && strlen(texts[i]) < HOOK_PAYLOAD_LIMIT);
    require(read ? *event.cwd == '/' : error.status == EX_DATAERR);
}

void fuzz_try(const struct input *input) {
    static struct config config;
    fuzz_trusts_patterns = true;
    if (config.count == 0)
        fuzz_configure(&config,
                       "[model a]\napi = anthropic\n" PRICED "[model b]\napi = openai\n" PRICED
                       "[model c]\napi = openai-responses\n" PRICED);
    AUTO_LIST whole = {0};
    AUTO_LIST pieces = {0};
    read_events(&whole, input, false);
    read_events(&pieces, input, true);
    require(whole.count == pieces.count);
    for (size_t i = 0; i < whole.count; i++)
        require_same(whole.items[i], pieces.items[i]);
    config_foreach (section, &config, "model") {
        struct model model;
        model_load(&model, section);
        if (whole.count > 0)
            check_gathered(&model, &whole);
        else
            check_whole(&model, input->first);
    }
    json_auto_t *tree = tree_parse(input->first);
    if (json_object_get(tree, "inputSchema") != NULL)
        check_tool(tree);
    check_hook(input);
}
