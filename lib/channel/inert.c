#include "channel/inert.h"

#include "base/text.h"

#include <ctype.h>
#include <strings.h>

#define FULL_WIDTH_AT "＠"

/* Common endings that are no top-level domain, so that these names can be copied and used. */
#define NO_DOMAIN                                                                                  \
    "log gz xz zst bz2 tar tmp bak old txt conf cfg ini json yml yaml toml xml csv sql db sock "   \
    "pid lock service timer socket mount js go rb php html local localdomain internal lan svc"

static bool is_letter(char byte) {
    return isalpha((unsigned char)byte) || (byte & 0x80) != 0;
}

static bool is_in_name(char byte) {
    return is_letter(byte) || isdigit((unsigned char)byte) || byte == '-' || byte == '_';
}

static bool could_be_domain(const char *ending) {
    size_t length = 0;
    while (is_in_name(ending[length]))
        length++;
    AUTO_FREE char *name = xstrndup(ending, length);
    return length >= 2 && is_letter(ending[0]) && is_letter(ending[1]) &&
           !text_among(name, NO_DOMAIN);
}

/* Whether three more numbers follow, with dots between. */
static bool continues_address(const char *dot) {
    for (int i = 0; i < 3; i++) {
        const size_t digits = *dot == '.' ? strspn(dot + 1, "0123456789") : 0;
        if (digits == 0 || digits > 3)
            return false;
        dot += 1 + digits;
    }
    return true;
}

static bool ends_scheme(const char *word, const char *colon) {
    static const char *const bare_schemes[] = {"mailto", "tel", "sms"};
    for (size_t i = 0; i < COUNT(bare_schemes); i++) {
        const size_t length = strlen(bare_schemes[i]);
        if ((size_t)(colon - word) >= length && colon[1] != '\0' &&
            strncasecmp(colon - length, bare_schemes[i], length) == 0)
            return true;
    }
    return text_starts(colon, "://");
}

/* Some apps link whatever follows a prefix that they know, so the prefix itself must go. */
static bool ends_prefix(const char *word, const char *at) {
    return (*at == ':' && ends_scheme(word, at)) ||
           (*at == '.' && at - word >= 3 && strncasecmp(at - 3, "www", 3) == 0);
}

static bool breaks_after(const char *word, const char *at, enum inert what) {
    switch (*at) {
    case '.':
        return (what & INERT_NAMES) != 0 && at > word && is_in_name(at[-1]) &&
               (could_be_domain(at + 1) ||
                (isdigit((unsigned char)at[-1]) && continues_address(at)));
    case '/': /* A link may leave its scheme out. */
        return (what & INERT_NAMES) != 0 && at[1] == '/' && (at == word || at[-1] != ':') &&
               strchr(at, '.') != NULL;
    case '@':
        return (what & INERT_PINGS) != 0 && is_in_name(at[1]);
    case '<':
        return (what & INERT_PINGS) != 0 && at[1] != '\0' && at[1] != '=';
    default:
        return false;
    }
}

static void add_word(struct buffer *out, const char *word, enum inert what) {
    /* With only its scheme broken, the rest of a URL would still link. */
    if ((what & INERT_URLS) != 0 &&
        (strstr(word, "://") != NULL || strcasestr(word, "www.") != NULL))
        what |= INERT_NAMES;
    for (const char *at = word; *at != '\0'; at++) {
        /* A mail address is known by its shape alone, whatever is put inside it. */
        if (*at == '@' && at > word && (what & INERT_NAMES) != 0 && strchr(at, '.') != NULL) {
            buffer_add_text(out, FULL_WIDTH_AT);
            continue;
        }
        if ((what & INERT_URLS) != 0 && ends_prefix(word, at))
            buffer_add_text(out, ZERO_WIDTH_SPACE);
        buffer_add_byte(out, *at);
        if (breaks_after(word, at, what))
            buffer_add_text(out, ZERO_WIDTH_SPACE);
    }
}

void inert_add(struct buffer *out, const char *text, enum inert what) {
    while (*text != '\0') {
        const size_t length = strcspn(text, " \n");
        AUTO_FREE char *word = xstrndup(text, length);
        add_word(out, word, what);
        text += length;
        if (*text != '\0')
            buffer_add_byte(out, *text++);
    }
}

char *inert_text(const char *text, enum inert what) {
    struct buffer inert = {0};
    inert_add(&inert, text, what);
    return buffer_detach(&inert);
}

bool inert_could_link(const char *word) {
    AUTO_FREE char *inert = inert_text(word, INERT_URLS | INERT_NAMES);
    return !text_is(inert, word);
}
