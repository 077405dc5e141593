#include "http/html.h"

#include "base/digest.h"
#include "base/text.h"

#include <sodium.h>

static void add_escaped(struct buffer *out, const struct buffer *visible) {
    for (const char *at = buffer_text(visible); *at != '\0'; at++) {
        if (strchr("<>&\"'", *at) != NULL)
            buffer_printf(out, "&#%d;", *at);
        else
            buffer_add_byte(out, *at);
    }
}

void html_add_text(struct buffer *out, const char *text) {
    AUTO_BUFFER visible = {0};
    text_add_visible(&visible, text);
    add_escaped(out, &visible);
}

void html_add_lines(struct buffer *out, const char *text) {
    AUTO_BUFFER visible = {0};
    text_add_indented(&visible, "", text);
    buffer_cut(&visible, visible.length - (visible.length > 0)); /* The last line's newline. */
    add_escaped(out, &visible);
}

void html_add_words(struct buffer *out, const char *text) {
    while (*text != '\0') {
        const size_t length = strcspn(text, " "), gap = strspn(text + length, " ");
        AUTO_FREE char *word = xstrndup(text, length);
        buffer_add_text(out, "<span>");
        html_add_text(out, word);
        buffer_printf(out, "</span>%*s", (int)gap, "");
        text += length + gap;
    }
}

void html_add_element(struct buffer *out, const char *tag, const char *text) {
    buffer_printf(out, "<%s>", tag);
    html_add_text(out, text);
    buffer_printf(out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

static void add_policy(struct http_reply *reply, const char *style) {
    unsigned char hash[crypto_hash_sha256_BYTES];
    AUTO_BUFFER policy = {0};
    crypto_hash_sha256(hash, (const unsigned char *)style, strlen(style));
    buffer_add_text(&policy, "default-src 'none'; style-src 'sha256-");
    base64_encode(&policy, hash, sizeof hash);
    buffer_add_text(&policy, "'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'");
    http_reply_header(reply, "Content-Security-Policy", policy.data);
    http_reply_header(reply, "Referrer-Policy", "no-referrer");
    http_reply_header(reply, "Cache-Control", "no-store");
    http_reply_header(reply, "X-Robots-Tag", "noindex, nofollow");
}

struct buffer *html_begin(struct http_reply *reply, int status, const char *title,
                          const char *style) {
    struct buffer *page = http_reply_begin(reply, status, "text/html; charset=utf-8");
    add_policy(reply, style);
    buffer_add_text(page,
                    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<meta name=\"color-scheme\" content=\"light dark\">\n");
    html_add_element(page, "title", title);
    buffer_printf(page, "<style>%s</style>\n<body>\n", style);
    return page;
}
