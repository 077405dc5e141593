/* Slack: a signed form whose one field holds JSON. It shows nothing of our reply. */
#include "press/platform.h"

#include "base/url.h"
#include "json/field.h"

static void read_slack(const struct buffer *body, struct callback *callback) {
    AUTO_BUFFER payload = {0};
    if (form_field(&payload, buffer_text(body), "payload"))
        callback->message = tree_parse(buffer_text(&payload));
    const json_t *user = json_object_get(callback->message, "user");
    const json_t *action = json_array_get(json_object_get(callback->message, "actions"), 0);
    /* A button that opens a link calls back too, and opening a link must never act. */
    const bool is_press =
        field_is(callback->message, "type", "block_actions") && *field_text(action, "url") == '\0';
    callback->token = is_press ? field_text(action, "value") : "";
    callback->user = id_from(field_text(user, "id"));
    callback->user_name = field_text(user, "username");
    callback->delivery = field_text(action, "action_ts");
}

const struct platform slack_platform = {.name = "slack", .scheme = "slack", .read = read_slack};
