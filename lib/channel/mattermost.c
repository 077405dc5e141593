/* A Mattermost incoming webhook: the headline is the post, and the rest a coloured attachment. */
#include "channel/markup.h"
#include "channel/post.h"

enum { POST_LIMIT = 16383 };

/* Only Mattermost sees a button's context, so the token is safe there. */
static json_t *actions_of(const struct buttons *buttons) {
    json_t *actions = json_array();
    for (size_t i = 0; i < buttons->count; i++) {
        const struct button *button = &buttons->items[i];
        AUTO_FREE char *id = xformat("button%zu", i + 1); /* Letters and digits only. */
        const char *style = text_is(button->action, "reject") ? "danger"
                            : i == 0                          ? "primary"
                                                              : "default";
        if (button->url == NULL)
            json_array_append_new(
                actions, json_pack("{s:s, s:s, s:s, s:s, s:{s:s, s:{s:s}}}", "id", id, "type",
                                   "button", "name", button->label, "style", style, "integration",
                                   "url", button->callback, "context", "token", button->token));
    }
    return actions;
}

static bool draw(const struct sheet *sheet, struct buffer *body) {
    AUTO_BUFFER text = {0};
    AUTO_BUFFER rest = {0};
    AUTO_BUFFER fallback = {0};
    markup_add_headline(&fallback, &plain_markup, sheet);
    markup_add_headline(&text, &markdown_markup, sheet);
    markup_add_parts(sheet->request->plain ? &text : &rest, &markdown_markup, sheet);
    markup_add_links(&rest, &markdown_markup, sheet, true);
    json_t *message =
        json_pack("{s:s*, s:s}", "channel", config_channel_text(sheet->request->channel, "channel"),
                  "text", text.data);
    AUTO_FREE char *colour = xformat("#%06X", sheet->colour);
    if (rest.length > 0 || sheet->buttons.count > 0)
        json_object_set_new(message, "attachments",
                            json_pack("[{s:s, s:s, s:s, s:o}]", "fallback", fallback.data, "color",
                                      colour, "text", buffer_text(&rest), "actions",
                                      actions_of(&sheet->buttons)));
    body_write(body, message, SIZE_MAX);
    return sheet_units(buffer_text(&text)) + sheet_units(buffer_text(&rest)) <= POST_LIMIT;
}

static void send(struct parcel *parcel) {
    static const struct meaning meanings[] = {
        {.codes = "web.incoming_webhook.invalid.app_error",
         .outcome = SEND_REFUSED,
         .cause = "the hook is gone, or the url is wrong"},
        {0},
    };
    AUTO_POST post = {.parcel = parcel};
    if (!post_address(&post, "") || !post_send(&post))
        return;
    const char *word = post.reply.body.length > 0 ? text_trim(post.reply.body.data) : "";
    if (!post_status_is_good(&post) || !text_is(word, "ok"))
        post_fail(&post, meanings, field_text(post.answer, "id"),
                  field_text(post.answer, "message"));
}

const struct channel_type mattermost_channel = {
    .name = "mattermost",
    .traits = {.buttons = BUTTONS_CALLBACK, .burst = 10, .window = SECOND},
    .needs_callback = true,
    .draw = draw,
    .send = send};
