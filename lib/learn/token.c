#include "learn/token.h"

#include "base/clock.h"
#include "base/text.h"
#include "probe/figure.h"

#include <ctype.h>
#include <stdlib.h>

#define DIGITS "0123456789"
#define MONTHS "jan feb mar apr may jun jul aug sep oct nov dec"
#define DAYS "mon tue wed thu fri sat sun"

enum { SHORTEST_HASH = 8, SHORTEST_BARE_PID = 3, LONGEST_WORD = 15 };

struct word {
    char text[LONGEST_WORD + 1];
};

static bool is_alnum(char byte) {
    return isalnum((unsigned char)byte);
}

static bool is_digit(char byte) {
    return isdigit((unsigned char)byte);
}

static struct word word_at(const char *at) {
    struct word word = {0};
    for (size_t i = 0; i < LONGEST_WORD && isalpha((unsigned char)at[i]); i++)
        word.text[i] = (char)tolower((unsigned char)at[i]);
    return word;
}

static struct word word_before(const char *text, const char *at) {
    while (at > text && strchr(" =:#(\"/", at[-1]) != NULL)
        at--;
    const char *start = at;
    while (start > text && isalpha((unsigned char)start[-1]))
        start--;
    return start < at ? word_at(start) : (struct word){0};
}

static size_t hash_length(const char *at) {
    const size_t length = strspn(at, DIGITS "abcdef-");
    return length >= SHORTEST_HASH && !is_alnum(at[length]) && strcspn(at, DIGITS) < length &&
                   strcspn(at, "abcdef") < length
               ? length
               : 0;
}

/* Digits with marks between, unless they are a decimal or a ratio such as 0/1. */
static size_t compound_length(const char *at) {
    size_t length = strspn(at, DIGITS), marks = 0;
    const char first = at[length];
    for (; at[length] != '\0' && strchr(":-/.,T+", at[length]) != NULL && is_digit(at[length + 1]);
         marks++)
        length += 1 + strspn(at + length + 1, DIGITS);
    return marks > 1 || (marks == 1 && (first == ':' || first == '-')) ? length : 0;
}

static size_t unit_length(const char *at) {
    const size_t space = *at == ' ';
    size_t length = 0;
    while (isalpha((unsigned char)at[space + length]))
        length++;
    AUTO_FREE char *unit = xstrndup(at + space, length);
    const bool whole = text_among(unit, "kB KB MB GB TB KiB MiB GiB TiB");
    return *at == '%'                                                         ? 1
           : whole || (!space && text_among(unit, "B k K M G T Ki Mi Gi Ti")) ? space + length
                                                                              : 0;
}

static bool follows(const char *text, const char *at, const char *marks) {
    return at > text && strchr(marks, at[-1]) != NULL;
}

static enum token_kind kind_of_whole_number(const char *text, const char *at, size_t length,
                                            const struct list *pids) {
    static const struct {
        const char *words;
        enum token_kind kind;
    } leads[] = {{"pid ppid process proc p", TOKEN_PID},
                 {"fd id tid parent inode line " MONTHS, TOKEN_SERIAL},
                 {"port status code exit errno signal http error", TOKEN_FIXED}};
    AUTO_FREE char *digits = xstrndup(at, length);
    const bool joined = at > text + 1 && is_alnum(at[-2]);
    int64_t time;
    for (size_t i = 0; i < COUNT(leads); i++) {
        if (text_among(word_before(text, at).text, leads[i].words))
            return leads[i].kind;
    }
    if ((joined && follows(text, at, "[")) ||
        (length >= SHORTEST_BARE_PID && !follows(text, at, "=") && list_has(pids, digits)))
        return TOKEN_PID;
    if ((joined && follows(text, at, "-_./") && !is_digit(at[-2])) || follows(text, at, "#") ||
        (at[length] == ':' && (at == text || follows(text, at, ":"))) ||
        figure_time(digits, clock_now(), &time))
        return TOKEN_SERIAL;
    const bool is_status = length == 3 && at > text + 1 && text_starts(at - 2, "\" ");
    return is_status || (joined && follows(text, at, ":")) ||
                   text_is(word_at(at + length).text, "xx")
               ? TOKEN_FIXED
               : TOKEN_AMOUNT;
}

static struct token number_at(const char *text, const char *at, const struct list *pids) {
    const size_t whole = strspn(at, DIGITS);
    const size_t number =
        whole +
        (at[whole] == '.' && is_digit(at[whole + 1]) ? 1 + strspn(at + whole + 1, DIGITS) : 0);
    const size_t length = number + unit_length(at + number);
    const enum token_kind kind =
        length == whole ? kind_of_whole_number(text, at, whole, pids) : TOKEN_AMOUNT;
    return (struct token){kind == TOKEN_AMOUNT && strtod(at, NULL) == 0 ? TOKEN_FIXED : kind,
                          length, number};
}

static struct token whole_token(enum token_kind kind, size_t length) {
    return (struct token){kind, length, length};
}

struct token token_at(const char *text, const char *at, const struct list *pids) {
    if (!is_alnum(*at) || (at > text && is_alnum(at[-1])))
        return whole_token(TOKEN_FIXED, 1);
    if (hash_length(at) > 0)
        return whole_token(TOKEN_HASH, hash_length(at));
    if (isupper((unsigned char)*at) && text_among(word_at(at).text, MONTHS " " DAYS))
        return whole_token(TOKEN_CALENDAR, 3);
    if (!is_digit(*at))
        return whole_token(TOKEN_FIXED, 1);
    const size_t compound = compound_length(at);
    return compound > 0 ? whole_token(TOKEN_TIME, compound + (at[compound] == 'Z'))
                        : number_at(text, at, pids);
}

void tokens_gather_pids(const char *text, struct list *pids) {
    static const struct list none = {0};
    for (const char *at = text; *at != '\0';) {
        const struct token token = token_at(text, at, &none);
        if (token.kind == TOKEN_PID)
            list_add_part(pids, at, token.length);
        at += token.length;
    }
}
