#include "channel/markup.h"

#include "channel/inert.h"

static void begin_paragraph(struct buffer *out) {
    buffer_add_text(out, out->length > 0 ? "\n\n" : "");
}

static void add_styled(struct buffer *out, const struct markup *markup, const char *const style[2],
                       const char *text) {
    buffer_add_text(out, style[0]);
    markup->add_text(out, text);
    buffer_add_text(out, style[1]);
}

void markup_add_headline(struct buffer *out, const struct markup *markup,
                         const struct sheet *sheet) {
    begin_paragraph(out);
    buffer_printf(out, "%s ", sheet->sign);
    add_styled(out, markup, markup->strong, sheet->headline + strlen(sheet->sign) + 1);
}

void markup_add_part(struct buffer *out, const struct markup *markup, const struct part *part) {
    begin_paragraph(out);
    if (*part->heading != '\0')
        add_styled(out, markup, markup->strong, part->heading);
    if (*part->text == '\0')
        return;
    buffer_add_text(out, *part->heading != '\0' ? markup->after_heading : "");
    if (part->role == PART_PROSE)
        markup->add_text(out, part->text);
    else if (part->role == PART_ASIDE)
        add_styled(out, markup, markup->quiet, part->text);
    else
        markup->add_block(out, part);
}

void markup_add_parts(struct buffer *out, const struct markup *markup, const struct sheet *sheet) {
    for (size_t i = 0; i < sheet->count; i++)
        markup_add_part(out, markup, &sheet->parts[i]);
}

void markup_add_entities(struct buffer *out, const char *text) {
    for (; *text != '\0'; text++) {
        if (strchr("&<>", *text) == NULL)
            buffer_add_byte(out, *text);
        else
            buffer_add_text(out, *text == '&' ? "&amp;" : *text == '<' ? "&lt;" : "&gt;");
    }
}

void markup_add_links(struct buffer *out, const struct markup *markup, const struct sheet *sheet,
                      bool with_buttons) {
    size_t added = 0;
    for (size_t i = with_buttons ? 0 : sheet->buttons.count; i <= sheet->buttons.count; i++) {
        const struct button *button = i < sheet->buttons.count ? &sheet->buttons.items[i] : NULL;
        const char *url = button != NULL ? button->url : sheet->url;
        if (url == NULL)
            continue;
        if (added++ == 0)
            begin_paragraph(out);
        else
            buffer_add_text(out, markup->between_links);
        /* What follows a colon is the start of a command, which the text above shows whole. */
        const char *label = button != NULL ? button->label : LINK_LABEL;
        AUTO_FREE char *verb = xstrndup(label, strcspn(label, ":"));
        markup->add_link(out, verb, url);
    }
}

void markup_add_sheet(struct buffer *out, const struct markup *markup, const struct sheet *sheet,
                      bool with_buttons) {
    markup_add_headline(out, markup, sheet);
    markup_add_parts(out, markup, sheet);
    markup_add_links(out, markup, sheet, with_buttons);
}

void markup_add_words(struct buffer *out, const char *text,
                      void (*add_word)(struct buffer *out, const char *word)) {
    while (*text != '\0') {
        const size_t length = strcspn(text, " \n"), gap = strspn(text + length, " \n");
        AUTO_FREE char *word = xstrndup(text, length);
        add_word(out, word);
        buffer_add(out, text + length, gap);
        text += length + gap;
    }
}

/* Only our own commands may start a line with a prompt. */
static void add_plain_text(struct buffer *out, const char *text) {
    AUTO_FREE char *inert = inert_text(text, INERT_ALL);
    for (const char *at = inert; *at != '\0'; at++) {
        if (*at == '$' && (at == inert || at[-1] == '\n'))
            buffer_add_text(out, "> ");
        buffer_add_byte(out, *at);
    }
}

char *markup_inert_commands(const char *commands) {
    AUTO_LIST all = {0};
    AUTO_LIST kept = {0};
    list_split(&all, commands, "\n");
    for (size_t i = 0; i < all.count; i++) {
        AUTO_FREE char *inert = inert_text(all.items[i], INERT_ALL);
        if (strcmp(inert, all.items[i]) == 0)
            list_add(&kept, inert);
    }
    return list_join(&kept, "\n");
}

static void add_plain_block(struct buffer *out, const struct part *part) {
    const bool ours = part->role == PART_COMMANDS;
    AUTO_FREE char *inert =
        ours ? markup_inert_commands(part->text) : inert_text(part->text, INERT_ALL);
    for (const char *at = inert; *at != '\0'; at++) {
        if (at == inert || at[-1] == '\n')
            buffer_add_text(out, ours ? "$ " : "│ ");
        buffer_add_byte(out, *at);
    }
}

static void add_plain_link(struct buffer *out, const char *label, const char *url) {
    add_plain_text(out, label);
    buffer_printf(out, ": %s", url);
}

const struct markup plain_markup = {.add_text = add_plain_text,
                                    .add_block = add_plain_block,
                                    .add_link = add_plain_link,
                                    .strong = {"", ""},
                                    .quiet = {"", ""},
                                    .after_heading = "\n",
                                    .between_links = "\n"};
