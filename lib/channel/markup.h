/* A sheet as one text, for the platforms that take a text and not a tree of blocks. */
#pragma once

#include "channel/sheet.h"

struct markup {
    /* Each of these keeps outside text from meaning anything. */
    void (*add_text)(struct buffer *out, const char *text);
    void (*add_block)(struct buffer *out, const struct part *part); /* Verbatim, or commands. */
    void (*add_link)(struct buffer *out, const char *label, const char *url);
    const char *strong[2]; /* What opens and what closes. */
    const char *quiet[2];
    const char *after_heading;
    const char *between_links;
};

extern const struct markup plain_markup;

/* Markdown with backslash escapes and code, and for the platforms that promise neither. */
extern const struct markup markdown_markup;
extern const struct markup lesser_markdown_markup;

/* Whether the lesser Markdown can show every command and verbatim text just as it is. */
bool lesser_markdown_suits(const struct sheet *sheet);

/* Each adds paragraphs to what is there. */
void markup_add_headline(struct buffer *out, const struct markup *markup,
                         const struct sheet *sheet);
void markup_add_part(struct buffer *out, const struct markup *markup, const struct part *part);
void markup_add_parts(struct buffer *out, const struct markup *markup, const struct sheet *sheet);

/* The card's own link and, if asked, the buttons that are links. */
void markup_add_links(struct buffer *out, const struct markup *markup, const struct sheet *sheet,
                      bool with_buttons);

/* All three. */
void markup_add_sheet(struct buffer *out, const struct markup *markup, const struct sheet *sheet,
                      bool with_buttons);

/*
 * For a markup with no code: the commands that hold nothing that could link or ping. One with a
 * hidden character in it would be pasted, and do something else. The caller frees the result.
 */
char *markup_inert_commands(const char *commands);

/* Adds text with entities for &, < and >. */
void markup_add_entities(struct buffer *out, const char *text);

/* Calls add_word for each word of text, and copies the spaces and line breaks between. */
void markup_add_words(struct buffer *out, const char *text,
                      void (*add_word)(struct buffer *out, const char *word));
