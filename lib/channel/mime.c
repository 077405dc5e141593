#include "channel/mime.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/list.h"
#include "base/utf8.h"

#include <time.h>

/* 39 bytes make an encoded word of 64 characters, which leaves room for a header's name. */
enum { LINE_WIDTH = 76, WORD_BYTES = 39 };

void mime_header(const struct mime *mime, const char *name, const char *value) {
    AUTO_LIST words = {0};
    list_split(&words, value, " \r\n");
    size_t column = strlen(name) + 1;
    buffer_printf(mime->out, "%s:", name);
    for (size_t i = 0; i < words.count; i++) {
        const size_t width = 1 + strlen(words.items[i]);
        const bool folds = i > 0 && column + width > LINE_WIDTH;
        buffer_printf(mime->out, "%s %s", folds ? mime->newline : "", words.items[i]);
        column = (folds ? 0 : column) + width;
    }
    buffer_add_text(mime->out, mime->newline);
}

/* Text that only looks like an encoded word would be decoded as one. */
static bool can_go_bare(const char *text, bool is_name) {
    size_t word = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++) {
        word = *at == ' ' ? 0 : word + 1;
        if (*at < ' ' || *at > '~' || word > LINE_WIDTH ||
            (is_name && strchr("()<>[]:;@\\,.\"", *at) != NULL))
            return false;
    }
    return strstr(text, "=?") == NULL;
}

void mime_text_header(const struct mime *mime, const char *name, const char *text,
                      const char *suffix) {
    AUTO_BUFFER value = {0};
    const bool bare = can_go_bare(text, *suffix != '\0');
    buffer_printf(&value, "%s ", bare ? text : "");
    for (size_t left = bare ? 0 : strlen(text); left > 0;) {
        const size_t taken = utf8_fit(text, left, WORD_BYTES);
        buffer_add_text(&value, "=?utf-8?b?");
        base64_encode(&value, text, taken);
        buffer_add_text(&value, "?= ");
        text += taken;
        left -= taken;
    }
    buffer_add_text(&value, suffix);
    mime_header(mime, name, value.data);
}

void mime_date(const struct mime *mime, int64_t time) {
    const time_t seconds = (time_t)(time / SECOND);
    struct tm parts;
    char date[64];
    strftime(date, sizeof date, "%a, %d %b %Y %H:%M:%S +0000", gmtime_r(&seconds, &parts));
    mime_header(mime, "Date", date);
}

void mime_body(const struct mime *mime, const char *text) {
    mime_header(mime, "MIME-Version", "1.0");
    mime_header(mime, "Content-Type", "text/plain; charset=utf-8");
    mime_header(mime, "Content-Transfer-Encoding", "quoted-printable");
    buffer_add_text(mime->out, mime->newline);
    size_t column = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++) {
        if (*at == '\n') {
            buffer_add_text(mime->out, mime->newline);
            column = 0;
            continue;
        }
        if (column + 3 >= LINE_WIDTH) {
            buffer_printf(mime->out, "=%s", mime->newline);
            column = 0;
        }
        /* A dot or a "From " that starts a line means something to a relay or a mailbox. */
        const bool bare =
            *at >= ' ' && *at <= '~' && *at != '=' &&
            !(*at == ' ' && (at[1] == '\n' || at[1] == '\0')) &&
            !(column == 0 && (*at == '.' || strncmp((const char *)at, "From ", 5) == 0));
        buffer_printf(mime->out, bare ? "%c" : "=%02X", *at);
        column += bare ? 1 : 3;
    }
    buffer_add_text(mime->out, column > 0 ? mime->newline : "");
}
