/* Two Markdowns: one that has escapes and code, and one in which only look-alikes are safe. */
#include "channel/markup.h"

#include "base/text.h"
#include "channel/inert.h"

#include <ctype.h>

static bool starts_line(const struct buffer *out) {
    return out->length == 0 || out->data[out->length - 1] == '\n';
}

/* Whether a word at the start of a line would make a list, a rule, a heading or a quotation. */
static bool opens_block(const char *word) {
    const size_t digits = strspn(word, "0123456789");
    return digits > 0 ? text_among(word + digits, ". )")
                      : *word != '\0' && strchr("-+=#>|:", *word) != NULL;
}

/* A word that could link is set as code, which leaves it fit to be copied. */
static void add_escaped_word(struct buffer *out, const char *word) {
    if (inert_could_link(word) && *word != '@' && strpbrk(word, "`<") == NULL) {
        buffer_printf(out, "`%s`", word);
        return;
    }
    if (starts_line(out) && opens_block(word))
        buffer_add_text(out, ZERO_WIDTH_SPACE);
    AUTO_FREE char *inert = inert_text(word, INERT_ALL);
    for (const char *at = inert; *at != '\0'; at++) {
        if (strchr("\\*_~`|[]<>#&$", *at) != NULL)
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, *at);
        if (*at == ':' && strchr(at + 1, ':') != NULL) /* As in :fire:, but not in 03:00:01. */
            buffer_add_text(out, islower((unsigned char)at[1]) ? ZERO_WIDTH_SPACE : "");
    }
}

static void add_escaped(struct buffer *out, const char *text) {
    markup_add_words(out, text, add_escaped_word);
}

/* Discord knows no longer fence, and Mattermost rewrites tags before it looks for code. */
static void add_fenced(struct buffer *out, const struct part *part) {
    buffer_add_text(out, "```\n");
    for (const char *at = part->text; *at != '\0'; at++) {
        buffer_add_byte(out, *at);
        if ((*at == '`' && at[1] == '`') || (*at == '<' && strchr(at, '>') != NULL))
            buffer_add_text(out, ZERO_WIDTH_SPACE);
    }
    buffer_add_text(out, "\n```");
}

static void add_link(struct buffer *out, const char *label, const char *url) {
    buffer_add_byte(out, '[');
    for (; *label != '\0'; label++)
        buffer_add_byte(out, strchr("[]\\`*<@", *label) != NULL ? ' ' : *label);
    buffer_printf(out, "](%s)", url);
}

const struct markup markdown_markup = {.add_text = add_escaped,
                                       .add_block = add_fenced,
                                       .add_link = add_link,
                                       .strong = {"**", "**"},
                                       .quiet = {"", ""},
                                       .after_heading = "\n",
                                       .between_links = " · "};

static const char *look_alike(const char *word, const char *at) {
    static const struct {
        char sign;
        const char *look_alike;
    } signs[] = {{'*', "∗"}, {'`', "ˋ"}, {'~', "～"}, {'\\', "＼"}, {'<', "＜"}, {'|', "｜"}};
    for (size_t i = 0; i < COUNT(signs); i++) {
        if (*at == signs[i].sign)
            return signs[i].look_alike;
    }
    const bool inside =
        at > word && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
    return *at == '_' && !inside ? "＿" : NULL;
}

static void add_replaced_word(struct buffer *out, const char *word) {
    if (starts_line(out) && opens_block(word))
        buffer_add_text(out, ZERO_WIDTH_SPACE);
    AUTO_FREE char *inert = inert_text(word, INERT_ALL);
    for (const char *at = inert; *at != '\0'; at++) {
        const char *replacement = look_alike(inert, at);
        buffer_add(out, replacement != NULL ? replacement : at,
                   replacement != NULL ? strlen(replacement) : 1);
        if ((*at == ']' && at[1] != '\0' && strchr("([:", at[1]) != NULL) ||
            (*at == '&' && strchr(at, ';') != NULL))
            buffer_add_text(out, ZERO_WIDTH_SPACE);
    }
}

/* Two spaces end a line, or it would run on into the next. */
static void add_lines(struct buffer *out, const char *text, const char *line_break) {
    for (; *text != '\0'; text++) {
        buffer_add(out, *text == '\n' ? line_break : text, *text == '\n' ? strlen(line_break) : 1);
    }
}

static void add_replaced(struct buffer *out, const char *text) {
    AUTO_BUFFER replaced = {0};
    markup_add_words(&replaced, text, add_replaced_word);
    add_lines(out, buffer_text(&replaced), "  \n");
}

static void add_quoted(struct buffer *out, const struct part *part) {
    AUTO_BUFFER replaced = {0};
    AUTO_FREE char *commands =
        part->role == PART_COMMANDS ? markup_inert_commands(part->text) : NULL;
    if (commands != NULL)
        buffer_add_text(&replaced, commands);
    else
        markup_add_words(&replaced, part->text, add_replaced_word);
    buffer_add_text(out, "> ");
    add_lines(out, buffer_text(&replaced), "  \n> ");
}

bool lesser_markdown_suits(const struct sheet *sheet) {
    for (size_t i = 0; i < sheet->count; i++) {
        const struct part *part = &sheet->parts[i];
        if (part->role != PART_VERBATIM && part->role != PART_COMMANDS)
            continue;
        for (const char *at = part->text; *at != '\0'; at++) {
            if (look_alike(part->text, at) != NULL || text_starts(at, "](") ||
                (*at == ' ' && (at == part->text || at[-1] == '\n')))
                return false;
        }
    }
    return !sheet->request->plain;
}

const struct markup lesser_markdown_markup = {.add_text = add_replaced,
                                              .add_block = add_quoted,
                                              .add_link = add_link,
                                              .strong = {"**", "**"},
                                              .quiet = {"", ""},
                                              .after_heading = "  \n",
                                              .between_links = " · "};
