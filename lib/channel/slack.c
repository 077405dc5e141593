/*
 * Slack, through an incoming webhook or, given a token, as a bot, which alone can keep a thread.
 * Outside text goes only into plain_text and rich_text, where nothing is parsed.
 */
#include "channel/inert.h"
#include "channel/markup.h"
#include "channel/post.h"

#define METHOD "/chat.postMessage"

enum { HEADER_LIMIT = 150, TEXT_LIMIT = 3000, MOST_BLOCKS = 50, BODY_LIMIT = 16000 };

static const struct meaning meanings[] = {
    {.codes = "invalid_auth not_authed invalid_token token_revoked token_expired account_inactive "
              "team_disabled not_allowed_token_type",
     .outcome = SEND_REFUSED,
     .cause = "the credential was refused"},
    {.codes = "missing_scope", .outcome = SEND_REFUSED, .cause = "the token lacks chat:write"},
    {.codes = "no_service no_service_id no_active_hooks no_team",
     .outcome = SEND_REFUSED,
     .cause = "the hook is gone, or the url is wrong"},
    {.codes = "channel_not_found channel_is_archived is_archived",
     .outcome = SEND_REFUSED,
     .cause = "the Slack channel is gone, or the app cannot see it"},
    {.codes =
         "not_in_channel action_prohibited restricted_action posting_to_general_channel_denied",
     .outcome = SEND_REFUSED,
     .cause = "the app may not post there: invite it"},
    {.codes = "ratelimited rate_limited", MEANS_TOO_FAST},
    {.codes = "internal_error fatal_error service_unavailable request_timeout", MEANS_TROUBLE},
    {0},
};

static bool is_bot(const struct config_section *channel) {
    return config_channel_text(channel, "token") != NULL;
}

static json_t *plain_object(const char *text) {
    return json_pack("{s:s, s:s, s:b}", "type", "plain_text", "text", text, "emoji", false);
}

/* Clears *fits if the text is too long. */
static json_t *plain_text(const char *text, bool *fits) {
    AUTO_FREE char *inert = inert_text(text, INERT_URLS | INERT_PINGS);
    *fits = *fits && sheet_units(inert) <= TEXT_LIMIT;
    return plain_object(inert);
}

static json_t *rich_element(const char *type, const char *text, bool bold, bool *fits) {
    *fits = *fits && sheet_units(text) <= TEXT_LIMIT;
    return json_pack("{s:s, s:[{s:s, s:s, s:o*}]}", "type", type, "elements", "type", "text",
                     "text", text, "style", bold ? json_pack("{s:b}", "bold", true) : NULL);
}

static json_t *rich_block(const struct part *part, bool *fits) {
    json_t *elements = json_array();
    AUTO_FREE char *heading = inert_text(part->heading, INERT_URLS | INERT_PINGS);
    AUTO_FREE char *prose = inert_text(part->text, INERT_URLS | INERT_PINGS);
    if (*heading != '\0')
        json_array_append_new(elements, rich_element("rich_text_section", heading, true, fits));
    if (*part->text != '\0')
        json_array_append_new(
            elements, part->role == PART_PROSE
                          ? rich_element("rich_text_section", prose, false, fits)
                          : rich_element("rich_text_preformatted", part->text, false, fits));
    return json_pack("{s:s, s:o}", "type", "rich_text", "elements", elements);
}

static json_t *part_block(const struct part *part, bool *fits) {
    if (part->role == PART_ASIDE)
        return json_pack("{s:s, s:[o]}", "type", "context", "elements",
                         plain_text(part->text, fits));
    if (part->role == PART_PROSE && *part->heading == '\0')
        return json_pack("{s:s, s:o}", "type", "section", "text", plain_text(part->text, fits));
    return rich_block(part, fits);
}

/* A title too long for a header goes under it, whole. */
static void add_head(json_t *blocks, const struct sheet *sheet, bool *fits) {
    AUTO_FREE char *whole = inert_text(sheet->headline, INERT_URLS | INERT_PINGS);
    AUTO_FREE char *heading = xformat("%s %s", sheet->sign, sheet->heading);
    const bool apart = sheet_units(whole) > HEADER_LIMIT;
    json_array_append_new(blocks, json_pack("{s:s, s:o}", "type", "header", "text",
                                            plain_text(apart ? heading : sheet->headline, fits)));
    char nothing[] = "";
    if (apart)
        json_array_append_new(blocks,
                              rich_block(&(struct part){PART_PROSE, sheet->title, nothing}, fits));
}

static json_t *button_element(const struct button *button, size_t place) {
    AUTO_FREE char *id = xformat("%s-%zu", button->action, place + 1);
    const char *style = text_is(button->action, "reject") ? "danger"
                        : place == 0                      ? "primary"
                                                          : NULL;
    json_t *element = json_pack("{s:s, s:s, s:o, s:s*}", "type", "button", "action_id", id, "text",
                                plain_object(button->label), "style", style);
    field_set_text(element, button->url != NULL ? "url" : "value",
                   button->url != NULL ? button->url : button->token);
    if (button->url == NULL && text_is(button->action, "approve"))
        json_object_set_new(
            element, "confirm",
            json_pack("{s:o, s:o, s:o, s:o}", "title", plain_object("Run this fix?"), "text",
                      plain_object("The steps on the card run as shown."), "confirm",
                      plain_object("Approve"), "deny", plain_object("Not now")));
    return element;
}

static json_t *blocks_of(const struct sheet *sheet, bool *fits) {
    json_t *blocks = json_array();
    json_auto_t *buttons = json_array();
    add_head(blocks, sheet, fits);
    for (size_t i = 0; i < sheet->count; i++)
        json_array_append_new(blocks, part_block(&sheet->parts[i], fits));
    for (size_t i = 0; i < sheet->buttons.count; i++)
        json_array_append_new(buttons, button_element(&sheet->buttons.items[i], i));
    if (sheet->buttons.count > 0)
        json_array_append_new(blocks,
                              json_pack("{s:s, s:O}", "type", "actions", "elements", buttons));
    if (sheet->url != NULL) /* Not a button, since Slack reports each press of those. */
        json_array_append_new(blocks, json_pack("{s:s, s:[{s:s, s:[{s:s, s:s, s:s}]}]}", "type",
                                                "rich_text", "elements", "type",
                                                "rich_text_section", "elements", "type", "link",
                                                "url", sheet->url, "text", LINK_LABEL));
    *fits = *fits && json_array_size(blocks) <= MOST_BLOCKS;
    return blocks;
}

static bool draw(const struct sheet *sheet, struct buffer *body) {
    const struct sheet_request *request = sheet->request;
    AUTO_BUFFER text = {0};
    AUTO_BUFFER escaped = {0};
    if (request->plain)
        markup_add_sheet(&text, &plain_markup, sheet, false);
    else
        markup_add_headline(&text, &plain_markup, sheet);
    markup_add_entities(&escaped, text.data);
    json_t *message = json_pack(
        "{s:s*, s:s, s:b, s:b, s:b}", "channel", config_channel_text(request->channel, "channel"),
        "text", escaped.data, "mrkdwn", false, "unfurl_links", false, "unfurl_media", false);
    bool fits = true;
    if (!request->plain)
        json_object_set_new(message, "blocks", blocks_of(sheet, &fits));
    /* Nobody sees a thread that they have not opened, so all but a report shows outside it too. */
    if (is_bot(request->channel) && request->thread != NULL && !request->plain) {
        field_set_text(message, "thread_ts", request->thread);
        json_object_set_new(message, "reply_broadcast", json_boolean(sheet->tone != TONE_PLAIN));
    }
    return body_write(body, message, BODY_LIMIT) && fits;
}

static void send_as_bot(struct post *post) {
    struct sending *sending = post->parcel->sending;
    post_default_path(post, "/api");
    buffer_add_text(&post->url, text_ends(post->url.data, METHOD) ? "" : METHOD);
    list_add(&post->headers, JSON_IN_UTF8);
    if (!post_bearer(post) || !post_send(post))
        return;
    if (!post_status_is_good(post) || !json_is_true(json_object_get(post->answer, "ok"))) {
        post_fail(post, meanings, field_text(post->answer, "error"), "");
        return;
    }
    /* A thread is known by its first message, never by a reply. */
    json_auto_t *sent = tree_parse(post->parcel->body.data);
    const char *thread = field_text(sent, "thread_ts");
    buffer_add_text(&sending->message, *thread != '\0' ? thread : field_text(post->answer, "ts"));
}

static void send_to_hook(struct post *post) {
    if (!post_send(post))
        return;
    const char *word = post->reply.body.length > 0 ? text_trim(post->reply.body.data) : "";
    const bool is_code = word[strspn(word, "abcdefghijklmnopqrstuvwxyz_")] == '\0';
    if (!post_status_is_good(post) || !text_is(word, "ok"))
        post_fail(post, meanings, is_code ? word : "", "");
}

static void send(struct parcel *parcel) {
    AUTO_POST post = {.parcel = parcel};
    if (post_address(&post, "https://slack.com"))
        (is_bot(parcel->sending->channel) ? send_as_bot : send_to_hook)(&post);
}

const struct channel_type slack_channel = {
    .name = "slack",
    .traits = {.buttons = BUTTONS_CALLBACK, .burst = 5, .window = 5 * SECOND},
    .draw = draw,
    .send = send};
