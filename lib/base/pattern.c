#include "base/pattern.h"

#include "base/text.h"

#include <ctype.h>

static const char *class_members(char letter) {
    switch (tolower((unsigned char)letter)) {
    case 'd':
        return "0-9";
    case 's':
        return "[:space:]";
    case 'w':
        return "[:alnum:]_";
    default:
        return NULL;
    }
}

/* POSIX has no escapes inside brackets: there, "]" must come first and "-" last. */
static const char *add_brackets(struct buffer *out, const char *at) {
    AUTO_BUFFER members = {0};
    bool close = false, dash = false;
    buffer_add_text(out, at[1] == '^' ? "[^" : "[");
    at += at[1] == '^' ? 2 : 1;
    for (const char *first = at; *at != '\0' && (*at != ']' || at == first); at++) {
        const char *named_end = text_starts(at, "[:") ? strstr(at, ":]") : NULL;
        const bool escaped = *at == '\\' && at[1] != '\0';
        at += escaped;
        if (named_end != NULL) {
            buffer_add(&members, at, (size_t)(named_end + 2 - at));
            at = named_end + 1;
        } else if (escaped && islower((unsigned char)*at) && class_members(*at) != NULL) {
            buffer_add_text(&members, class_members(*at));
        } else if (*at == ']') {
            close = true;
        } else if (*at == '-' && (escaped || at == first || at[1] == ']')) {
            dash = true;
        } else {
            buffer_add_byte(&members, *at);
        }
    }
    buffer_printf(out, "%s%s%s%s", close ? "]" : "", buffer_text(&members), dash ? "-" : "",
                  *at == ']' ? "]" : "");
    return at + (*at == ']');
}

static void translate(struct buffer *out, const char *at) {
    while (*at != '\0') {
        if (*at == '[') {
            at = add_brackets(out, at);
        } else if (text_starts(at, "(?:")) {
            buffer_add_byte(out, '(');
            at += 3;
        } else if (*at == '\\' && at[1] != '\0') {
            if (class_members(at[1]) != NULL)
                buffer_printf(out, "[%s%s]", isupper((unsigned char)at[1]) ? "^" : "",
                              class_members(at[1]));
            else
                buffer_add(out, at, 2);
            at += 2;
        } else {
            buffer_add_byte(out, *at++);
        }
    }
}

bool pattern_compile(regex_t *pattern, const char *text, enum pattern_scope scope,
                     struct error *error) {
    const bool any_case = text_starts(text, "(?i)");
    AUTO_BUFFER posix = {0};
    buffer_add_text(&posix, scope == PATTERN_WHOLE ? "^(" : "");
    translate(&posix, any_case ? text + strlen("(?i)") : text);
    buffer_add_text(&posix, scope == PATTERN_WHOLE ? ")$" : "");
    const int flags =
        (scope == PATTERN_WHOLE ? REG_NOSUB : REG_NEWLINE) | (any_case ? REG_ICASE : 0);
    const int status = regcomp(pattern, posix.data, REG_EXTENDED | flags);
    if (status == 0)
        return true;
    char reason[128];
    regerror(status, pattern, reason, sizeof reason);
    return fail(error, EX_CONFIG, "bad regular expression \"%s\": %s", text, reason);
}
