#include "job/alert.h"

#include "base/text.h"
#include "base/utf8.h"
#include "job/activity.h"
#include "ledger/store.h"
#include "record/proposal.h"

#include <inttypes.h>

enum { QUOTE_LIMIT = 500 };

/* What is asked is known only if the event was captured. */
static void describe_wait(struct buffer *body, const json_t *activity, const json_t *callback) {
    const char *tool = field_text(activity_wait(activity), "tool");
    const json_t *captured = json_object_get(callback, "body");
    const char *quote = field_text(json_object_get(captured, "tool_input"), "command");
    if (*quote == '\0')
        quote = field_text(captured, "message");
    buffer_printf(body, "It needs a person's answer%s%s.", *tool != '\0' ? " about " : "", tool);
    if (*quote != '\0')
        buffer_printf(body, "\n%.*s", (int)utf8_fit(quote, strlen(quote), QUOTE_LIMIT), quote);
}

static void describe_death(struct buffer *body, const json_t *activity) {
    if (json_object_get(activity, "exit_status") == NULL)
        buffer_add_text(body, "It was killed, along with hook-post spawn.");
    else
        buffer_printf(body, "It ended with status %" PRId64 ".",
                      field_integer(activity, "exit_status"));
}

json_t *alert_for(const json_t *run, const json_t *activity, const json_t *callback) {
    const bool died = text_is(activity_state(activity), "died");
    if (!died && activity_wait(activity) == NULL)
        return NULL;
    const struct id host = proposal_local_host();
    const char *level = field_text(run, "level"), *usual = died ? "high" : "medium";
    AUTO_FREE char *title =
        xformat("Agent %s %s in %s on %s", field_text(run, "agent"), died ? "died" : "is waiting",
                field_text(run, "folder"), host.text);
    AUTO_BUFFER body = {0};
    if (died)
        describe_death(&body, activity);
    else
        describe_wait(&body, activity, callback);
    /* Each wait is a condition of its own: an agent that asks often is not flapping. */
    return json_pack("{so so ss ss ss ss s{ss so ss}}", "title", tree_string(title), "body",
                     tree_string(body.data), "status", "firing", "level",
                     *level != '\0' ? level : usual, "rule", died ? "AgentDied" : "AgentWaiting",
                     "fingerprint", field_text(callback, "id"), "labels", "agent",
                     field_text(run, "agent"), "host", tree_string(host.text), "run",
                     field_text(callback, "run"));
}

bool alert_fire(struct ledger *ledger, const char *source, const json_t *alert,
                struct error *error) {
    json_auto_t *receipt = record_new("receipt", id_fresh().text);
    AUTO_FREE char *body = tree_text(alert);
    field_set_text(receipt, "source", source);
    json_object_set_new(receipt, "headers", json_pack("{ss}", "content-type", "application/json"));
    field_set_text(receipt, "body", body);
    return store_tree(ledger, receipt, error);
}

bool alert_resolve(struct ledger *ledger, const char *source, const json_t *alert, const char *why,
                   struct error *error) {
    json_auto_t *recovery = json_deep_copy(alert);
    field_set_text(recovery, "status", "resolved");
    field_set_text(recovery, "body", why);
    return alert_fire(ledger, source, recovery, error);
}
