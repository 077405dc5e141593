/* A Teams workflow, as an Adaptive Card. All text goes in runs, the one element without Markdown.
 */
#include "channel/inert.h"
#include "channel/post.h"

enum { BODY_LIMIT = 24000, MOST_ACTIONS = 6 };

static const char *const styles[] = {[TONE_PLAIN] = "accent",
                                     [TONE_GOOD] = "good",
                                     [TONE_WARNING] = "warning",
                                     [TONE_URGENT] = "attention"};

/* A run still expands {{DATE(...)}}. */
static json_t *run_text(const char *text) {
    AUTO_FREE char *inert = inert_text(text, INERT_URLS | INERT_PINGS);
    AUTO_BUFFER safe = {0};
    for (const char *at = inert; *at != '\0'; at++) {
        buffer_add_byte(&safe, *at);
        buffer_add_text(&safe, text_starts(at, "{{") ? ZERO_WIDTH_SPACE : "");
    }
    return tree_string(buffer_text(&safe));
}

/* A block for each line, since not every client breaks a run. Takes the reference to look. */
static void add_lines(json_t *blocks, const char *text, json_t *look, bool apart) {
    while (*text != '\0') {
        const size_t length = strcspn(text, "\n"), gap = strspn(text + length, "\n");
        AUTO_FREE char *line = xstrndup(text, length);
        json_t *run = json_pack("{s:s, s:o}", "type", "TextRun", "text", run_text(line));
        json_object_update(run, look);
        json_array_append_new(blocks, json_pack("{s:s, s:s*, s:[o]}", "type", "RichTextBlock",
                                                "spacing", apart ? NULL : "None", "inlines", run));
        apart = gap > 1;
        text += length + gap;
    }
    json_decref(look);
}

static json_t *look_of(enum part_role role) {
    if (role == PART_ASIDE)
        return json_pack("{s:s, s:b}", "size", "Small", "isSubtle", true);
    return role == PART_PROSE ? json_object() : json_pack("{s:s}", "fontType", "Monospace");
}

static json_t *blocks_of(const struct sheet *sheet) {
    json_t *head = json_array();
    add_lines(head, sheet->headline, json_pack("{s:s, s:s}", "size", "Medium", "weight", "Bolder"),
              true);
    json_t *blocks = sheet->request->plain
                         ? head
                         : json_pack("[{s:s, s:s, s:b, s:o}]", "type", "Container", "style",
                                     styles[sheet->tone], "bleed", true, "items", head);
    for (size_t i = 0; i < sheet->count; i++) {
        const struct part *part = &sheet->parts[i];
        add_lines(blocks, part->heading, json_pack("{s:s}", "weight", "Bolder"), true);
        add_lines(blocks, part->text, look_of(part->role), *part->heading == '\0');
    }
    return blocks;
}

static void add_action(json_t *actions, const char *label, const char *url) {
    json_array_append_new(actions, json_pack("{s:s, s:s, s:s}", "type", "Action.OpenUrl", "title",
                                             label, "url", url));
}

static bool draw(const struct sheet *sheet, struct buffer *body) {
    json_t *actions = json_array();
    for (size_t i = 0; i < sheet->buttons.count; i++)
        add_action(actions, sheet->buttons.items[i].label, sheet->buttons.items[i].url);
    if (sheet->url != NULL)
        add_action(actions, LINK_LABEL, sheet->url);
    json_t *card = json_pack("{s:s, s:s, s:s, s:{s:s}, s:o, s:o}", "$schema",
                             "http://adaptivecards.io/schemas/adaptive-card.json", "type",
                             "AdaptiveCard", "version", "1.2", "msteams", "width", "Full", "body",
                             blocks_of(sheet), "actions", actions);
    return body_write(body,
                      json_pack("{s:s, s:[{s:s, s:o}]}", "type", "message", "attachments",
                                "contentType", "application/vnd.microsoft.card.adaptive", "content",
                                card),
                      BODY_LIMIT);
}

static void send(struct parcel *parcel) {
    AUTO_POST post = {.parcel = parcel};
    if (!post_address(&post, "") || !post_send(&post))
        return;
    /* A flow says nothing and an old connector says 1; other words are an error, or a proxy's. */
    const char *words = post.reply.body.length > 0 ? text_trim(post.reply.body.data) : "";
    const json_t *error = json_object_get(post.answer, "error");
    if (post_status_is_good(&post) && error == NULL && (*words == '\0' || post.answer != NULL))
        return;
    post_fail(&post, NULL, field_text(error, "code"), field_text(error, "message"));
}

const struct channel_type teams_channel = {
    .name = "teams",
    .traits = {.buttons = BUTTONS_LINK, .burst = 4, .window = SECOND},
    .most_buttons = MOST_ACTIONS - 1,
    .draw = draw,
    .send = send};
