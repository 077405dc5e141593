/* Mattermost: JSON with no proof of its own, but with a context that its users are not shown. */
#include "press/platform.h"

#include "json/field.h"

static void read_mattermost(const struct buffer *body, struct callback *callback) {
    callback->message = tree_parse(buffer_text(body));
    callback->token = field_text(json_object_get(callback->message, "context"), "token");
    callback->user = id_from(field_text(callback->message, "user_id"));
    callback->user_name = field_text(callback->message, "user_name");
    callback->delivery = field_text(callback->message, "trigger_id");
}

/* A reason may quote a step. A line that is indented is code, so nothing in it links or formats. */
static json_t *answer_mattermost(const struct callback *callback, const char *text, bool refused) {
    (void)callback;
    AUTO_FREE char *shown = xformat(refused ? "Nothing was done:\n\n    %s" : "%s", text);
    return json_pack("{s:o, s:b}", "ephemeral_text", tree_string(shown), "skip_slack_parsing",
                     true);
}

const struct platform mattermost_platform = {
    .name = "mattermost", .read = read_mattermost, .answer = answer_mattermost};
