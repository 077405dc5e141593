/* A Feishu or Lark custom bot, as a card whose every text is plain_text. */
#include "channel/inert.h"
#include "channel/markup.h"
#include "channel/post.h"

enum { BODY_LIMIT = 20000 - 100 }; /* The signature is longer than its mask. */

static const char *const colours[] = {
    [TONE_PLAIN] = "blue", [TONE_GOOD] = "green", [TONE_WARNING] = "orange", [TONE_URGENT] = "red"};

static const struct meaning meanings[] = {
    {.codes = "11232 11233", MEANS_TOO_FAST},
    {.codes = "19001 19007",
     .outcome = SEND_REFUSED,
     .cause = "the bot is gone, or the url is wrong"},
    {.codes = "19021",
     .outcome = SEND_REFUSED,
     .cause = "the secret is wrong, or this host's clock is"},
    {.codes = "19022",
     .outcome = SEND_REFUSED,
     .cause = "the bot does not allow this host's address"},
    {.codes = "19024",
     .outcome = SEND_REFUSED,
     .cause = "the bot wants a keyword: make it \"" KEYWORD "\""},
    {0},
};

static json_t *plain_text(const char *text, enum inert what) {
    AUTO_FREE char *inert = inert_text(text, what);
    return json_pack("{s:s, s:s}", "tag", "plain_text", "content", inert);
}

static json_t *note_of(const char *text) {
    return json_pack("{s:s, s:[o]}", "tag", "note", "elements", plain_text(text, INERT_ALL));
}

static void add_part(json_t *elements, const struct part *part) {
    if (part->role == PART_ASIDE) {
        json_array_append_new(elements, note_of(part->text));
        return;
    }
    if (*part->heading != '\0')
        json_array_append_new(elements, json_pack("{s:s}", "tag", "hr"));
    AUTO_BUFFER text = {0};
    markup_add_part(&text, &plain_markup, part);
    json_array_append_new(elements,
                          json_pack("{s:s, s:o}", "tag", "div", "text", plain_text(text.data, 0)));
}

static void add_button(json_t *actions, const char *label, const char *url, const char *type) {
    json_array_append_new(actions, json_pack("{s:s, s:o, s:s, s:s}", "tag", "button", "text",
                                             plain_text(label, 0), "url", url, "type", type));
}

static json_t *card_of(const struct sheet *sheet) {
    json_t *elements = json_array();
    json_auto_t *actions = json_array();
    for (size_t i = 0; i < sheet->count; i++)
        add_part(elements, &sheet->parts[i]);
    for (size_t i = 0; i < sheet->buttons.count; i++) {
        const struct button *button = &sheet->buttons.items[i];
        add_button(actions, button->label, button->url,
                   text_is(button->action, "reject") ? "danger"
                   : i == 0                          ? "primary"
                                                     : "default");
    }
    if (sheet->url != NULL)
        add_button(actions, LINK_LABEL, sheet->url, "default");
    if (json_array_size(actions) > 0)
        json_array_append_new(elements,
                              json_pack("{s:s, s:O}", "tag", "action", "actions", actions));
    json_array_append_new(elements, note_of(KEYWORD));
    return json_pack("{s:{s:b}, s:{s:s, s:o}, s:o}", "config", "wide_screen_mode", true, "header",
                     "template", colours[sheet->tone], "title",
                     plain_text(sheet->headline, INERT_ALL), "elements", elements);
}

static bool draw(const struct sheet *sheet, struct buffer *body) {
    json_t *message = json_object();
    if (config_channel_text(sheet->request->channel, "secret") != NULL) {
        AUTO_FREE char *seconds = xformat("%lld", (long long)(sheet->request->time / SECOND));
        field_set_text(message, "timestamp", seconds);
        field_set_text(message, "sign", MASK);
    }
    field_set_text(message, "msg_type", sheet->request->plain ? "text" : "interactive");
    if (sheet->request->plain) {
        AUTO_BUFFER text = {0};
        markup_add_sheet(&text, &plain_markup, sheet, false);
        buffer_add_text(&text, "\n\n" KEYWORD);
        json_object_set_new(message, "content", json_pack("{s:s}", "text", text.data));
    } else {
        json_object_set_new(message, "card", card_of(sheet));
    }
    return body_write(body, message, BODY_LIMIT);
}

static void send(struct parcel *parcel) {
    AUTO_POST post = {.parcel = parcel};
    const char *secret = parcel_secret(parcel, "secret", "");
    if (secret == NULL || !post_address(&post, ""))
        return;
    if (*secret != '\0') { /* The time and the secret are the key, and the message is empty. */
        AUTO_FREE char *key = xformat("%lld\n%s", (long long)(parcel->time / SECOND), secret);
        AUTO_BUFFER signature = {0};
        signature_add(&signature, key, strlen(key), "");
        body_set(&parcel->body, "sign", tree_string(signature.data));
        list_add(&parcel->secrets, signature.data);
    }
    if (post_send(&post))
        post_judge_number(&post, meanings, "code", "msg");
}

const struct channel_type feishu_channel = {
    .name = "feishu",
    .traits = {.buttons = BUTTONS_LINK, .burst = 5, .window = 3 * SECOND},
    .draw = draw,
    .send = send};
