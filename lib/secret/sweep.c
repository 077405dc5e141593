#include "secret/sweep.h"

#include <ctype.h>

const char *skip_any(const char *at, const char *end, const char *characters) {
    while (at < end && *at != '\0' && strchr(characters, *at) != NULL)
        at++;
    return at;
}

const char *skip_until(const char *at, const char *end, const char *characters) {
    while (at < end && strchr(characters, *at) == NULL)
        at++;
    return at;
}

const char *skip_word(const char *at, const char *end) {
    while (at < end && (isalnum((unsigned char)*at) || *at == '_' || *at == '-'))
        at++;
    return at;
}

void secret_sweep(struct buffer *out, const char *text, size_t length, secret_finder *find) {
    const struct stretch whole = {text, text + length};
    const char *unwritten = text;
    while (text < whole.end) {
        const struct stretch word = {text, skip_word(text, whole.end)};
        if (word.end == word.start) {
            text++;
            continue;
        }
        text = word.end;
        const struct stretch secret = find(whole, word);
        if (secret.end > secret.start) {
            buffer_add(out, unwritten, (size_t)(secret.start - unwritten));
            buffer_add_text(out, REDACTED);
            unwritten = text = secret.end;
        }
    }
    buffer_add(out, unwritten, (size_t)(whole.end - unwritten));
}
