#include "json/comments.h"

#include "base/text.h"

static size_t comment_length(const char *at) {
    if (text_starts(at, "//"))
        return strcspn(at, "\r\n");
    const char *end = text_starts(at, "/*") ? strstr(at + 2, "*/") : NULL;
    return end != NULL ? (size_t)(end + 2 - at) : 0;
}

void comments_blank(char *text) {
    bool quoted = false;
    for (char *at = text; *at != '\0'; at++) {
        const size_t length = quoted ? 0 : comment_length(at);
        for (size_t i = 0; i < length; i++)
            at[i] = at[i] == '\n' ? '\n' : ' ';
        if (quoted && *at == '\\' && at[1] != '\0')
            at++;
        else if (*at == '"')
            quoted = !quoted;
    }
}
