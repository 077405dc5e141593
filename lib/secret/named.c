#include "secret/named.h"

#include "base/text.h"
#include "secret/name.h"

#include <ctype.h>
#include <strings.h>

/* The text ends in a NUL, so looking one character ahead is safe throughout. */

static size_t length_of(struct stretch stretch) {
    return (size_t)(stretch.end - stretch.start);
}

/* A quoted string with its quotes, which may be escaped; or else a bare word. */
static struct stretch value_at(const char *at, const char *end) {
    const char *quote = at + text_starts(at, "\\\"");
    if (*quote == '"' || *quote == '\'') {
        const char *closing = skip_until(quote + 1, end, *quote == '"' ? "\"\n" : "'\n");
        if (*closing == *quote)
            return (struct stretch){at, closing + 1};
    }
    return (struct stretch){at, skip_until(at, end, " \t\n\v\f\r\"'&")};
}

/* Where the value starts, if what follows a name assigns one; else NULL. */
static const char *past_sign(const char *at, const char *end) {
    at += *at == '\\';
    at += *at == '"' || *at == '\'';
    at = skip_any(at, end, " ");
    if (*at != ':' && *at != '=')
        return NULL;
    return skip_any(at + 1 + text_starts(at, "=>"), end, " ");
}

static bool is_option(struct stretch word) {
    const char *dashes = memmem(word.start, length_of(word), "--", 2);
    return *word.end == ' ' && dashes != NULL && !text_starts(dashes, "--no-");
}

static bool is_tag(struct stretch text, struct stretch word) {
    if (*word.end != '>')
        return false;
    const char *at = word.start;
    while (at > text.start && (isalnum((unsigned char)at[-1]) || strchr(":_-", at[-1]) != NULL))
        at--;
    return at > text.start && at[-1] == '<';
}

/* Too common as words to count anywhere but in a query. */
static bool is_key_parameter(struct stretch text, struct stretch word) {
    static const char *const names[] = {"key=", "sig=", "sign="};
    if (word.start == text.start || (word.start[-1] != '?' && word.start[-1] != '&'))
        return false;
    for (size_t i = 0; i < COUNT(names); i++) {
        if (strncasecmp(word.start, names[i], strlen(names[i])) == 0)
            return true;
    }
    return false;
}

struct stretch named_secret_after(struct stretch text, struct stretch word) {
    if (is_key_parameter(text, word))
        return value_at(word.end + 1, text.end);
    const char *assigned = past_sign(word.end, text.end);
    if ((assigned == NULL && !is_option(word) && !is_tag(text, word)) ||
        !secret_name_ends(word.start, length_of(word)))
        return (struct stretch){word.end, word.end};
    if (assigned != NULL)
        return value_at(assigned, text.end);
    if (*word.end == '>')
        return (struct stretch){word.end + 1, skip_until(word.end + 1, text.end, "<\n")};
    return value_at(skip_any(word.end, text.end, " "), text.end);
}
