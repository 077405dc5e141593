#include "hook/journal.h"

#include "hook/tool.h"
#include "ledger/spool.h"
#include "record/record.h"
#include "secret/redact.h"

enum { TEXT_LIMIT = 2000, MOST_ITEMS = 20 };

static json_t *input_of(const struct hook_event *event) {
    json_t *input = json_object();
    field_set_if_given(input, "command", event->command);
    if (event->paths.count > 0)
        field_set_text(input, "path", event->paths.items[0]);
    if (event->paths.count > 1)
        json_object_set_new(input, "paths", tree_from_list(&event->paths));
    if (event->tool == TOOL_WEB)
        field_set_if_given(input, "url", hook_member_text(event->input, "url"));
    return input;
}

json_t *journal_begin(const struct hook_event *event) {
    json_t *record = record_new("call", id_fresh().text);
    field_set_text(record, "who", "guard");
    field_set_text(record, "what",
                   *event->tool_name != '\0' ? event->tool_name : hook_kind_name(event->kind));
    field_set_text(record, "provider", hook_provider_name(event->provider));
    field_set_text(record, "event", hook_kind_name(event->kind));
    field_set_if_given(record, "tool", hook_tool_name(event->tool));
    field_set_if_given(record, "session", event->session);
    field_set_if_given(record, "agent_type", event->agent_type);
    field_set_if_given(record, "call_id", event->call_id);
    field_set_if_given(record, "cwd", event->folder);
    json_object_set_new(record, "input", input_of(event));
    json_object_set_new(record, "cost_usd", json_integer(0));
    return record;
}

static void add_decision(json_t *record, const struct hook_reply *reply) {
    field_set_text(record, "decision", hook_reply_decision(reply));
    field_set_if_given(record, "rule", reply->rule);
    if (reply->denied)
        field_set_text(record, "reason", buffer_text(&reply->reason));
    else
        field_set_if_given(record, "rewritten",
                           hook_member_text(reply->input, "command cmd script"));
}

void journal_finish(const struct config *config, json_t *record, const struct hook_event *event,
                    const struct hook_reply *reply) {
    json_object_set_new(record, "refused", json_boolean(reply->denied));
    if (hook_event_is_gate(event) || reply->denied)
        add_decision(record, reply);
    AUTO(redactor_release) struct redactor redactor = {0};
    config_secrets_at_hand(config, &redactor.secrets);
    redactor_learn_environment(&redactor);
    json_auto_t *clean = redact_tree_within(
        &redactor, record, (struct redact_bounds){.text = TEXT_LIMIT, .items = MOST_ITEMS});
    struct error error;
    if (!spool_add(config->state, clean, &error))
        complain("this call was not recorded: %s", error.message);
}
