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

/* The members of \D, \S or \W, spelt out: a part of a set cannot be negated. */
static const char *class_others(char letter) {
    return letter == 'D'   ? "\1-/:-\xff"
           : letter == 'S' ? "\1-\b\x0e-\x1f!-\xff"
                           : "\1-/:-@[-^`{-\xff";
}

/* What \t and its like stand for, or else NUL. POSIX would take them for the letters. */
static char control_character(char letter) {
    static const char letters[] = "tnrfv", controls[] = "\t\n\r\f\v";
    const char *found = strchr(letters, letter);
    return found != NULL ? controls[found - letters] : (char)0;
}

/* POSIX has no escapes inside brackets, so what they would protect must be put in its place. */
struct brackets {
    bool negated;
    bool close; /* "]" comes first. */
    struct buffer members;
    bool open;  /* "[" must not come before ".", ":" or "=". */
    bool caret; /* "^" must not come first. */
    bool dash;  /* "-" comes last, or first. */
};

/* Returns the last character that it took. */
static const char *take_member(struct brackets *set, const char *at, bool is_first) {
    const char *named_end = text_starts(at, "[:") ? strstr(at, ":]") : NULL;
    if (named_end != NULL) {
        buffer_add(&set->members, at, (size_t)(named_end + 2 - at));
        return named_end + 1;
    }
    const bool escaped = *at == '\\' && at[1] != '\0';
    at += escaped;
    const bool in_range =
        (at[1] == '-' && at[2] != ']') || text_ends(buffer_text(&set->members), "-");
    if (escaped && class_members(*at) != NULL)
        buffer_add_text(&set->members,
                        isupper((unsigned char)*at) ? class_others(*at) : class_members(*at));
    else if (escaped && control_character(*at) != '\0')
        buffer_add_byte(&set->members, control_character(*at));
    else if (*at == ']')
        set->close = true;
    else if (*at == '-' && (escaped || is_first || at[1] == ']'))
        set->dash = true;
    else if (*at == '[' && escaped && !in_range)
        set->open = true;
    else if (*at == '^' && !in_range)
        set->caret = true;
    else
        buffer_add_byte(&set->members, *at);
    return at;
}

static const char *add_brackets(struct buffer *out, const char *at) {
    struct brackets set = {.negated = at[1] == '^'};
    at += set.negated ? 2 : 1;
    for (const char *first = at; *at != '\0' && (*at != ']' || at == first); at++)
        at = take_member(&set, at, at == first);
    if (*at != ']')
        buffer_add_byte(out, '['); /* For regcomp to complain of. */
    else if (set.caret && !set.negated && !set.close && !set.open && set.members.length == 0)
        buffer_add_text(out, set.dash ? "[-^]" : "\\^");
    else
        buffer_printf(out, "[%s%s%s%s%s%s]", set.negated ? "^" : "", set.close ? "]" : "",
                      buffer_text(&set.members), set.open ? "[" : "", set.caret ? "^" : "",
                      set.dash ? "-" : "");
    buffer_release(&set.members);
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
            else if (control_character(at[1]) != '\0')
                buffer_add_byte(out, control_character(at[1]));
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
