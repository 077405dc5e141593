#include "snapshot/row.h"

#include "base/text.h"
#include "base/utf8.h"

enum { LONGEST_TEXT = 300 };

void row_add_word(struct buffer *out, const char *key, const char *text) {
    AUTO_BUFFER visible = {0};
    text_add_visible(&visible, *text != '\0' ? text : "?");
    buffer_printf(out, " %s=", key);
    for (const char *at = visible.data; *at != '\0'; at++) {
        if (*at == ' ')
            buffer_add_text(out, "\\x20");
        else
            buffer_add_byte(out, *at);
    }
}

void row_end(struct buffer *out, const char *key, const char *text) {
    AUTO_BUFFER visible = {0};
    text_add_visible(&visible, text);
    size_t kept = utf8_fit(buffer_text(&visible), visible.length, LONGEST_TEXT);
    /* Half a secret would no longer be known for one, so a cut falls between words or folders. */
    while (kept > 0 && kept < visible.length && strchr(" /", visible.data[kept - 1]) == NULL)
        kept--;
    buffer_printf(out, " %s=%.*s%s\n", key, (int)kept, buffer_text(&visible),
                  kept < visible.length ? "..." : "");
}

void row_add_size(struct buffer *out, const char *key, int64_t bytes) {
    const char *unit = "KMGTP";
    double size = (double)bytes / 1024;
    for (; size >= 1024 && unit[1] != '\0'; unit++)
        size /= 1024;
    buffer_printf(out, " %s=%.1f%ciB", key, size, *unit);
}

void row_add_omitted(struct buffer *out, const char *kind, size_t count, size_t shown) {
    if (count > shown)
        buffer_printf(out, "omitted rows=%zu of=%s\n", count - shown, kind);
}

int64_t row_percent(int64_t part, int64_t whole) {
    return whole > 0 ? (int64_t)(100.0 * (double)part / (double)whole) : 0;
}
