/* A WeCom group bot. Its Markdown has no escape, so a card that it would alter goes as text. */
#include "channel/markup.h"
#include "channel/post.h"

enum { MARKDOWN_BYTES = 4096, TEXT_BYTES = 2048 };

static const struct meaning meanings[] = {
    {.codes = "-1", MEANS_TROUBLE},
    {.codes = "45009 45033", MEANS_TOO_FAST, .wait = MINUTE},
    {.codes = "93000 93004",
     .outcome = SEND_REFUSED,
     .cause = "the bot is gone, or the url is wrong"},
    {0},
};

static bool draw(const struct sheet *sheet, struct buffer *body) {
    const bool marked_up = lesser_markdown_suits(sheet);
    const char *type = marked_up ? "markdown" : "text";
    struct markup markup = marked_up ? lesser_markdown_markup : plain_markup;
    if (marked_up) {
        markup.quiet[0] = "<font color=\"comment\">";
        markup.quiet[1] = "</font>";
    }
    AUTO_BUFFER text = {0};
    markup_add_sheet(&text, &markup, sheet, true);
    body_write(body, json_pack("{s:s, s:{s:s}}", "msgtype", type, type, "content", text.data),
               SIZE_MAX);
    return text.length <= (marked_up ? MARKDOWN_BYTES : TEXT_BYTES);
}

static void send(struct parcel *parcel) {
    AUTO_POST post = {.parcel = parcel};
    if (post_address(&post, "") && post_send(&post))
        post_judge_number(&post, meanings, "errcode", "errmsg");
}

const struct channel_type wecom_channel = {
    .name = "wecom",
    .traits = {.buttons = BUTTONS_LINK, .burst = 20, .window = MINUTE},
    .draw = draw,
    .send = send};
