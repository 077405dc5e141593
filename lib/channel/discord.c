/* A Discord webhook: the headline is the content, which a phone shows, and the rest an embed. */
#include "channel/markup.h"
#include "channel/post.h"

#include <stdlib.h>

enum { CONTENT_LIMIT = 2000, DESCRIPTION_LIMIT = 4096, BUTTONS_IN_A_ROW = 5 };
enum { ACTION_ROW = 1, BUTTON = 2, LINK_STYLE = 5, SUPPRESS_EMBEDS = 4 };

static const struct meaning meanings[] = {
    {.codes = "10015", .outcome = SEND_REFUSED, .cause = "the hook is gone, or the url is wrong"},
    {.codes = "10003", .outcome = SEND_REFUSED, .cause = "there is no such thread"},
    {.codes = "220001", .outcome = SEND_REFUSED, .cause = "a forum needs the key \"thread\""},
    {0},
};

static json_t *rows_of(const struct buttons *buttons) {
    json_t *rows = json_array();
    for (size_t i = 0; i < buttons->count; i++) {
        if (i % BUTTONS_IN_A_ROW == 0)
            json_array_append_new(rows, json_pack("{s:i, s:[]}", "type", ACTION_ROW, "components"));
        json_array_append_new(
            json_object_get(json_array_get(rows, i / BUTTONS_IN_A_ROW), "components"),
            json_pack("{s:i, s:i, s:s, s:s}", "type", BUTTON, "style", LINK_STYLE, "label",
                      buttons->items[i].label, "url", buttons->items[i].url));
    }
    return rows;
}

static bool draw(const struct sheet *sheet, struct buffer *body) {
    const bool plain = sheet->request->plain;
    const bool components = sheet->buttons.count > 0 && buttons_are_public(&sheet->buttons);
    AUTO_BUFFER content = {0};
    AUTO_BUFFER description = {0};
    markup_add_headline(&content, &markdown_markup, sheet);
    markup_add_parts(plain ? &content : &description, &markdown_markup, sheet);
    markup_add_links(&description, &markdown_markup, sheet, !components);
    json_t *message =
        json_pack("{s:s, s:{s:[]}}", "content", content.data, "allowed_mentions", "parse");
    if (description.length > 0)
        json_object_set_new(message, "embeds",
                            json_pack("[{s:i, s:s}]", "color", (int)sheet->colour, "description",
                                      description.data));
    else
        field_set_integer(message, "flags", SUPPRESS_EMBEDS);
    if (components)
        json_object_set_new(message, "components", rows_of(&sheet->buttons));
    body_write(body, message, SIZE_MAX);
    return sheet_units(buffer_text(&content)) <= CONTENT_LIMIT &&
           sheet_units(buffer_text(&description)) <= DESCRIPTION_LIMIT;
}

static void send(struct parcel *parcel) {
    AUTO_POST post = {.parcel = parcel};
    const char *thread = config_channel_text(parcel->sending->channel, "thread");
    if (!post_address(&post, ""))
        return;
    post_parameter(&post, "wait", "true"); /* Or it answers before it knows. */
    post_parameter(&post, "with_components", "true");
    if (thread != NULL)
        post_parameter(&post, "thread_id", thread);
    if (!post_send(&post))
        return;
    parcel_wait(parcel, json_number_value(json_object_get(post.answer, "retry_after")));
    if (text_is(reply_header(&post.reply, "X-RateLimit-Remaining"), "0"))
        parcel_wait(parcel, strtod(reply_header(&post.reply, "X-RateLimit-Reset-After"), NULL));
    if (post_status_is_good(&post) && *field_text(post.answer, "id") != '\0') {
        buffer_add_text(&parcel->sending->message, field_text(post.answer, "id"));
        return;
    }
    post_fail_by_number(&post, meanings, "code", "message");
}

const struct channel_type discord_channel = {
    .name = "discord",
    .traits = {.buttons = BUTTONS_LINK, .burst = 5, .window = 10 * SECOND},
    .draw = draw,
    .send = send};
