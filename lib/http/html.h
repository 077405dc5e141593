/* Pages that run nothing, load nothing, and show outside text as text. */
#pragma once

#include "http/reply.h"

/* Adds text for an element's content or a quoted attribute, with control characters spelled out. */
void html_add_text(struct buffer *out, const char *text);

/* The same for text whose line breaks are kept. */
void html_add_lines(struct buffer *out, const char *text);

/* The same with each word a box, or a line could break at a hyphen and make an option look like
 * two. */
void html_add_words(struct buffer *out, const char *text);

/* Adds "<tag>text</tag>". tag may carry attributes, and is never outside text. */
void html_add_element(struct buffer *out, const char *tag, const char *text);

/*
 * Starts the reply afresh as a page, up to and including "<body>", and returns the buffer to go on
 * in. Its policy allows this one style sheet, forms that post back here, and nothing else; and it
 * is neither cached, framed, indexed nor named to another site.
 */
struct buffer *html_begin(struct http_reply *reply, int status, const char *title,
                          const char *style);
