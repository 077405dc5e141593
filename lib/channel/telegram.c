/* Telegram's Bot API. It finds links, names and commands in any text but code, so those are code.
 */
#include "channel/inert.h"
#include "channel/markup.h"
#include "channel/post.h"

#include <ctype.h>
#include <stdlib.h>

enum { TEXT_LIMIT = 4096, MARKED_UP_LIMIT = 32768, BUTTONS_IN_A_ROW = 2 };
enum { MOST_ENTITIES = 100, MOST_CODE = 30 }; /* It ignores any further entity. */

/* @name, /command, #tag or $TICKER; but not the slash of ~/.ssh or a/b. */
static bool starts_tag(const char *text, const char *at) {
    return strchr("@/#$", *at) != NULL &&
           (at == text || *at == '@' || !isalnum((unsigned char)at[-1])) &&
           (isalnum((unsigned char)at[1]) || at[1] == '_' || (at[1] & 0x80) != 0);
}

static char *without_tags(const char *text) {
    struct buffer broken = {0};
    for (const char *at = text; *at != '\0'; at++) {
        buffer_add_byte(&broken, *at);
        buffer_add_text(&broken, starts_tag(text, at) ? ZERO_WIDTH_SPACE : "");
    }
    return buffer_detach(&broken);
}

static size_t count_of(const char *html, const char *part) {
    size_t count = 0;
    for (const char *at = html; (at = strstr(at, part)) != NULL; at++)
        count++;
    return count;
}

/* Code can be copied as it is, but a message can have only so much of it. */
static void add_word(struct buffer *out, const char *word) {
    AUTO_FREE char *unlinked = inert_text(word, INERT_URLS | INERT_NAMES);
    AUTO_FREE char *inert = without_tags(unlinked);
    const bool as_code = !text_is(inert, word) && count_of(buffer_text(out), "<code>") < MOST_CODE;
    buffer_add_text(out, as_code ? "<code>" : "");
    markup_add_entities(out, as_code ? word : inert);
    buffer_add_text(out, as_code ? "</code>" : "");
}

static void add_text(struct buffer *out, const char *text) {
    markup_add_words(out, text, add_word);
}

static void add_block(struct buffer *out, const struct part *part) {
    buffer_add_text(out, "<pre>");
    markup_add_entities(out, part->text);
    buffer_add_text(out, "</pre>");
}

static void add_link(struct buffer *out, const char *label, const char *url) {
    buffer_add_text(out, "<a href=\"");
    markup_add_entities(out, url);
    buffer_add_text(out, "\">");
    markup_add_entities(out, label);
    buffer_add_text(out, "</a>");
}

static const struct markup html_markup = {.add_text = add_text,
                                          .add_block = add_block,
                                          .add_link = add_link,
                                          .strong = {"<b>", "</b>"},
                                          .quiet = {"<i>", "</i>"},
                                          .after_heading = "\n",
                                          .between_links = " · "};

/* Length is counted without the markup, and code splits the entity around it in two. */
static bool html_fits(const char *html) {
    AUTO_BUFFER shown = {0};
    for (const char *at = html; *at != '\0'; at++) {
        if (*at != '<')
            buffer_add_byte(&shown, *at);
        at += *at == '<' ? strcspn(at, ">") : *at == '&' ? strcspn(at, ";") : 0;
    }
    return sheet_units(buffer_text(&shown)) <= TEXT_LIMIT && strlen(html) <= MARKED_UP_LIMIT &&
           count_of(html, "</") + count_of(html, "<code>") <= MOST_ENTITIES;
}

static json_t *keyboard_of(const struct buttons *buttons) {
    json_t *rows = json_array();
    for (size_t i = 0; i < buttons->count; i++) {
        const struct button *button = &buttons->items[i];
        if (i % BUTTONS_IN_A_ROW == 0)
            json_array_append_new(rows, json_array());
        json_array_append_new(json_array_get(rows, i / BUTTONS_IN_A_ROW),
                              json_pack("{s:s, s:s}", "text", button->label,
                                        button->url != NULL ? "url" : "callback_data",
                                        button->url != NULL ? button->url : button->token));
    }
    return json_pack("{s:o}", "inline_keyboard", rows);
}

/* A chat is a number, or a name such as @ops. */
static json_t *number_or_name(const char *text) {
    char *end;
    const long long number = strtoll(text, &end, 10);
    return *end == '\0' ? json_integer(number) : tree_string(text);
}

static json_t *addressed(const struct sheet_request *request) {
    const char *topic = config_channel_text(request->channel, "thread");
    json_t *message = json_pack("{s:o, s:o*}", "chat_id",
                                number_or_name(config_channel_text(request->channel, "chat")),
                                "message_thread_id", topic != NULL ? number_or_name(topic) : NULL);
    const long long earlier = request->thread != NULL ? strtoll(request->thread, NULL, 10) : 0;
    if (earlier > 0)
        json_object_set_new(message, "reply_parameters",
                            json_pack("{s:I, s:b}", "message_id", (json_int_t)earlier,
                                      "allow_sending_without_reply", true));
    json_object_set_new(message, "link_preview_options", json_pack("{s:b}", "is_disabled", true));
    return message;
}

static bool draw(const struct sheet *sheet, struct buffer *body) {
    json_t *message = addressed(sheet->request);
    const bool plain = sheet->request->plain;
    const bool keyboard = sheet->buttons.count > 0 && buttons_are_public(&sheet->buttons);
    AUTO_BUFFER text = {0};
    if (plain) {
        AUTO_BUFFER bare = {0};
        markup_add_sheet(&bare, &plain_markup, sheet, false);
        AUTO_FREE char *inert = without_tags(bare.data);
        buffer_add_text(&text, inert);
    } else {
        markup_add_sheet(&text, &html_markup, sheet, !keyboard);
        field_set_text(message, "parse_mode", "HTML");
    }
    field_set_text(message, "text", text.data);
    if (keyboard)
        json_object_set_new(message, "reply_markup", keyboard_of(&sheet->buttons));
    body_write(body, message, SIZE_MAX);
    return plain ? sheet_units(buffer_text(&text)) <= TEXT_LIMIT : html_fits(buffer_text(&text));
}

static const json_t *parameter(const struct post *post, const char *name) {
    return json_object_get(json_object_get(post->answer, "parameters"), name);
}

static void judge(struct post *post) {
    static const struct meaning meanings[] = {
        {.codes = "401 404", .outcome = SEND_REFUSED, .cause = "the token was refused"},
        {.codes = "403", .outcome = SEND_REFUSED, .cause = "the bot may not post there"},
        {.codes = "429", MEANS_TOO_FAST},
        {0},
    };
    static const struct meaning no_chat = {.outcome = SEND_REFUSED,
                                           .cause = "the chat is wrong, or the bot is not in it"};
    const char *description = field_text(post->answer, "description");
    if (post_status_is_good(post) && json_is_true(json_object_get(post->answer, "ok"))) {
        buffer_printf(
            &post->parcel->sending->message, "%lld",
            (long long)field_integer(json_object_get(post->answer, "result"), "message_id"));
        return;
    }
    parcel_wait(post->parcel, json_number_value(parameter(post, "retry_after")));
    if (strstr(description, "chat not found") != NULL)
        parcel_fail(post->parcel, &no_chat, description);
    else
        post_fail_by_number(post, meanings, "error_code", "description");
}

/* A group that is upgraded gets a new id, and nobody is told but the next sender. */
static bool follow_migration(struct post *post) {
    const json_int_t chat = json_integer_value(parameter(post, "migrate_to_chat_id"));
    if (chat == 0)
        return true;
    body_set(&post->parcel->body, "chat_id", json_integer(chat));
    body_set(&post->parcel->sending->body, "chat_id", json_integer(chat));
    return post_send(post);
}

static void send(struct parcel *parcel) {
    AUTO_POST post = {.parcel = parcel};
    const char *token = parcel_secret(parcel, "token", "");
    if (token == NULL || !post_address(&post, "https://api.telegram.org"))
        return;
    post_default_path(&post, "");
    buffer_printf(&post.url, "/%s%s/sendMessage", text_starts(token, "bot") ? "" : "bot", token);
    if (post_send(&post) && follow_migration(&post))
        judge(&post);
}

const struct channel_type telegram_channel = {
    .name = "telegram",
    .traits = {.buttons = BUTTONS_CALLBACK, .burst = 20, .window = MINUTE},
    .draw = draw,
    .send = send};
