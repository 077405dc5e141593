#include "hook/journal.h"

#include "base/text.h"
#include "hook/tool.h"
#include "ledger/spool.h"
#include "model/redact.h"
#include "record/record.h"

enum { TEXT_LIMIT = 2000, MOST_ITEMS = 20 };

static void set_if_known(json_t *record, const char *key, const char *text) {
    if (*text != '\0')
        field_set_text(record, key, text);
}

static json_t *input_of(const struct hook_event *event) {
    json_t *input = json_object();
    set_if_known(input, "command", event->command);
    if (event->paths.count > 0)
        field_set_text(input, "path", event->paths.items[0]);
    if (event->paths.count > 1)
        json_object_set_new(input, "paths", tree_from_list(&event->paths));
    if (event->tool == TOOL_WEB)
        set_if_known(input, "url", hook_member_text(event->input, "url"));
    return input;
}

json_t *journal_begin(const struct hook_event *event) {
    json_t *record = record_new("call", id_fresh().text);
    field_set_text(record, "who", "guard");
    field_set_text(record, "what",
                   *event->tool_name != '\0' ? event->tool_name : hook_kind_name(event->kind));
    field_set_text(record, "provider", hook_provider_name(event->provider));
    field_set_text(record, "event", hook_kind_name(event->kind));
    set_if_known(record, "tool", hook_tool_name(event->tool));
    set_if_known(record, "session", event->session);
    set_if_known(record, "agent_type", event->agent_type);
    set_if_known(record, "call_id", event->call_id);
    set_if_known(record, "cwd", event->folder);
    json_object_set_new(record, "input", input_of(event));
    json_object_set_new(record, "cost_usd", json_integer(0));
    return record;
}

static json_t *sanitised(struct redactor *redactor, const json_t *tree) {
    if (json_is_string(tree)) {
        AUTO_FREE char *clean = redact(redactor, json_string_value(tree), TEXT_LIMIT);
        return tree_string(clean);
    }
    json_t *copy = json_is_array(tree) ? json_array() : json_copy((json_t *)tree), *member;
    for (size_t i = 0; i < json_array_size(tree) && i < MOST_ITEMS; i++)
        json_array_append_new(copy, sanitised(redactor, json_array_get(tree, i)));
    const char *key;
    json_object_foreach (copy, key, member)
        json_object_set_new(copy, key, sanitised(redactor, member));
    return copy;
}

/*
 * An agent's environment is full of keys, and a command may spell one out with no telling name.
 * This runs at every tool call, so it spares itself the pattern that environment_teach compiles.
 */
static void learn_environment(struct redactor *redactor) {
    static const char *const endings[] = {"KEY", "TOKEN", "SECRET", "PASSWORD"};
    extern char **environ;
    for (char **entry = environ; *entry != NULL; entry++) {
        AUTO_FREE char *name = xstrndup(*entry, strcspn(*entry, "="));
        for (size_t i = 0; i < COUNT(endings) && strchr(*entry, '=') != NULL; i++) {
            if (text_ends(name, endings[i]))
                list_add(&redactor->secrets, *entry + strlen(name) + 1);
        }
    }
}

static void add_decision(json_t *record, const struct hook_reply *reply) {
    field_set_text(record, "decision", hook_reply_decision(reply));
    set_if_known(record, "rule", reply->rule != NULL ? reply->rule : "");
    if (reply->denied)
        field_set_text(record, "reason", buffer_text(&reply->reason));
    else
        set_if_known(record, "rewritten", hook_member_text(reply->input, "command cmd script"));
}

void journal_finish(const struct config *config, json_t *record, const struct hook_event *event,
                    const struct hook_reply *reply) {
    json_object_set_new(record, "refused", json_boolean(reply->denied));
    if (hook_event_is_gate(event) || reply->denied)
        add_decision(record, reply);
    AUTO(redactor_release) struct redactor redactor = {0};
    config_secrets_at_hand(config, &redactor.secrets);
    learn_environment(&redactor);
    json_auto_t *clean = sanitised(&redactor, record);
    struct error error;
    if (!spool_add(config->state, clean, &error))
        complain("this call was not recorded: %s", error.message);
}
