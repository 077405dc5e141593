/* ntfy, in its JSON form. On an open server the topic is the password, so it is masked as one. */
#include "base/digest.h"
#include "channel/markup.h"
#include "channel/post.h"

enum { MESSAGE_BYTES = 4095, BODY_LIMIT = 8192 - 100, MOST_ACTIONS = 3 };

static const struct meaning meanings[] = {
    {.codes = "42908",
     .outcome = SEND_CHANNEL_FAILED,
     .cause = "the daily quota is spent",
     .wait = HOUR},
    {.codes = "42901", MEANS_TOO_FAST, .wait = 5 * SECOND},
    {.codes = "40009", .outcome = SEND_REFUSED, .cause = "the topic is not one that ntfy allows"},
    {0},
};

/* 5 rings long, 4 pops up, 3 is usual and 2 makes no sound. */
static int priority_of(const struct sheet *sheet) {
    const char *importance = field_text(sheet->card, "importance");
    if (sheet->tone == TONE_URGENT)
        return text_is(importance, "critical") ? 5 : 4;
    const bool quiet = sheet->tone == TONE_GOOD || text_among(importance, "low info");
    return quiet && !field_is(sheet->card, "kind", "test") ? 2 : 3;
}

/* What is slight and asks for no words takes one tap; the rest open their page. */
static json_t *action_of(const struct button *button) {
    const bool at_once =
        button->post_url != NULL && text_among(button->action, "ack silence useful noise");
    return json_pack("{s:s, s:s, s:s, s:s*, s:b}", "action", at_once ? "http" : "view", "label",
                     button->label, "url", at_once ? button->post_url : button->url, "method",
                     at_once ? "POST" : NULL, "clear", at_once);
}

static json_t *actions_of(const struct buttons *buttons) {
    json_t *actions = json_array();
    for (size_t i = 0; i < buttons->count; i++)
        json_array_append_new(actions, action_of(&buttons->items[i]));
    return actions;
}

static bool draw(const struct sheet *sheet, struct buffer *body) {
    AUTO_BUFFER title = {0};
    AUTO_BUFFER text = {0};
    markup_add_headline(&title, &plain_markup, sheet);
    markup_add_parts(&text, &plain_markup, sheet);
    /* For no message it would show "triggered", even under a recovery. */
    json_t *message = json_pack("{s:s, s:s, s:s, s:i, s:s*}", "topic", MASK, "title", title.data,
                                "message", text.length > 0 ? text.data : title.data, "priority",
                                priority_of(sheet), "click", sheet->url);
    if (sheet->buttons.count > 0)
        json_object_set_new(message, "actions", actions_of(&sheet->buttons));
    return body_write(body, message, BODY_LIMIT) && text.length <= MESSAGE_BYTES;
}

/* JSON goes to the server's root, though people know the topic's own address. */
static bool place_topic(struct post *post) {
    const char *topic = config_channel_text(post->parcel->sending->channel, "topic");
    const size_t path_end = strcspn(post->url.data, "?");
    AUTO_FREE char *query = xstrdup(post->url.data + path_end);
    buffer_cut(&post->url, path_end);
    post_default_path(post, "");
    const char *slash = strrchr(strstr(post->url.data, "://") + 3, '/');
    if (topic == NULL && slash == NULL) {
        parcel_misconfigured(post->parcel, "url", "it names no topic, and there is no \"topic\"");
        return false;
    }
    const bool in_url = slash != NULL && (topic == NULL || text_is(topic, slash + 1));
    body_set(&post->parcel->body, "topic", tree_string(in_url ? slash + 1 : topic));
    list_add(&post->parcel->secrets, in_url ? slash + 1 : topic);
    if (in_url)
        buffer_cut(&post->url, (size_t)(slash - post->url.data));
    buffer_printf(&post->url, "/%s", query);
    return true;
}

static bool log_in(struct post *post) {
    const char *user = config_channel_text(post->parcel->sending->channel, "user");
    if (user == NULL)
        return post_bearer(post);
    const char *password = parcel_secret(post->parcel, "password", "");
    if (password == NULL)
        return false;
    AUTO_FREE char *pair = xformat("%s:%s", user, password);
    AUTO_BUFFER encoded = {0};
    base64_encode(&encoded, pair, strlen(pair));
    list_adopt(&post->headers, xformat("Authorization: Basic %s", encoded.data));
    list_add(&post->parcel->secrets, encoded.data);
    return true;
}

static void send(struct parcel *parcel) {
    AUTO_POST post = {.parcel = parcel};
    if (!post_address(&post, "https://ntfy.sh") || !place_topic(&post) || !log_in(&post) ||
        !post_send(&post))
        return;
    if (post_status_is_good(&post) && *field_text(post.answer, "id") != '\0')
        buffer_add_text(&parcel->sending->message, field_text(post.answer, "id"));
    else
        post_fail_by_number(&post, meanings, "code", "error");
}

const struct channel_type ntfy_channel = {
    .name = "ntfy",
    .traits = {.buttons = BUTTONS_LINK, .burst = 60, .window = 5 * MINUTE},
    .most_buttons = MOST_ACTIONS,
    .draw = draw,
    .send = send};
