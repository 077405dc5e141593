/* A DingTalk custom bot. Its Markdown has no escape, so a card that it would alter goes as text. */
#include "base/digest.h"
#include "channel/markup.h"
#include "channel/post.h"

enum { BODY_LIMIT = 20000, UUID_LENGTH = 32 };

static const struct meaning meanings[] = {
    {.codes = "-1", MEANS_TROUBLE},
    {.codes = "410100 130101", MEANS_TOO_FAST, .wait = 10 * MINUTE},
    {.codes = "310000",
     .outcome = SEND_REFUSED,
     .cause =
         "the bot refused our secret, clock or address, or wants a keyword other than \"" KEYWORD
         "\""},
    {.codes = "300001 300005 400101 400013 400102 400106",
     .outcome = SEND_REFUSED,
     .cause = "the bot is gone, or the url is wrong"},
    {0},
};

static json_t *buttons_of(const struct buttons *buttons) {
    json_t *drawn = json_array();
    for (size_t i = 0; i < buttons->count; i++)
        json_array_append_new(drawn, json_pack("{s:s, s:s}", "title", buttons->items[i].label,
                                               "actionURL", buttons->items[i].url));
    return drawn;
}

static bool draw(const struct sheet *sheet, struct buffer *body) {
    const bool marked_up = lesser_markdown_suits(sheet);
    const char *type = !marked_up ? "text" : sheet->buttons.count > 0 ? "actionCard" : "markdown";
    AUTO_BUFFER title = {0};
    AUTO_BUFFER text = {0};
    markup_add_headline(&title, &plain_markup, sheet);
    markup_add_sheet(&text, marked_up ? &lesser_markdown_markup : &plain_markup, sheet, !marked_up);
    buffer_add_text(&text, "\n\n" KEYWORD);
    json_t *content = marked_up ? json_pack("{s:s, s:s}", "title", title.data, "text", text.data)
                                : json_pack("{s:s}", "content", text.data);
    if (text_is(type, "actionCard")) {
        field_set_text(content, "btnOrientation", "0");
        json_object_set_new(content, "btns", buttons_of(&sheet->buttons));
    }
    /* The same on a retry, which it then drops if the first did arrive. */
    struct digest_text uuid = digest_hex(
        digest_of_pair(field_text(sheet->card, "id"), sheet->request->plain ? "plain" : "full"));
    uuid.text[UUID_LENGTH] = '\0';
    return body_write(
        body, json_pack("{s:s, s:o, s:s}", "msgtype", type, type, content, "msgUuid", uuid.text),
        BODY_LIMIT);
}

static void send(struct parcel *parcel) {
    AUTO_POST post = {.parcel = parcel};
    const char *secret = parcel_secret(parcel, "secret", "");
    if (secret == NULL || !post_address(&post, ""))
        return;
    if (*secret != '\0') {
        AUTO_FREE char *time = xformat("%lld", (long long)parcel->time);
        AUTO_FREE char *message = xformat("%s\n%s", time, secret);
        AUTO_BUFFER signature = {0};
        signature_add(&signature, secret, strlen(secret), message);
        post_parameter(&post, "timestamp", time);
        post_parameter(&post, "sign", signature.data);
        list_add(&parcel->secrets, post.url.data);
    }
    if (post_send(&post))
        post_judge_number(&post, meanings, "errcode", "errmsg");
}

/* A little under its 20 a minute, since one too many shuts the bot up for ten. */
const struct channel_type dingtalk_channel = {
    .name = "dingtalk",
    .traits = {.buttons = BUTTONS_LINK, .burst = 18, .window = MINUTE},
    .draw = draw,
    .send = send};
