/* Telegram: an update as JSON, with our secret in a header. The reply may be one call of its API.
 */
#include "press/platform.h"

#include "base/utf8.h"
#include "json/field.h"

#include <stdio.h>

enum { ANSWER_LIMIT = 200 };

static void read_telegram(const struct buffer *body, struct callback *callback) {
    callback->message = tree_parse(buffer_text(body));
    const json_t *query = json_object_get(callback->message, "callback_query");
    const json_t *user = json_object_get(query, "from");
    callback->token = field_text(query, "data");
    if (json_is_integer(json_object_get(user, "id")))
        snprintf(callback->user.text, ID_SIZE, "%lld", (long long)field_integer(user, "id"));
    callback->user_name =
        field_text(user, *field_text(user, "username") != '\0' ? "username" : "first_name");
    callback->delivery = field_text(query, "id");
}

/* A refusal stays on the screen until it is dismissed; good news fades by itself. */
static json_t *answer_telegram(const struct callback *callback, const char *text, bool refused) {
    return json_pack("{s:s, s:o, s:o, s:b}", "method", "answerCallbackQuery", "callback_query_id",
                     tree_string(callback->delivery), "text",
                     tree_bytes(text, utf8_fit(text, strlen(text), ANSWER_LIMIT)), "show_alert",
                     refused);
}

const struct platform telegram_platform = {.name = "telegram",
                                           .scheme = "token",
                                           .header = "X-Telegram-Bot-Api-Secret-Token",
                                           .read = read_telegram,
                                           .answer = answer_telegram};
