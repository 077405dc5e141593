#include "guard/language.h"

#include "base/text.h"
#include "guard/judge.h"

#include <ctype.h>
#include <strings.h>

/* bash's printf assigns to a variable with %n. */
static bool format_reads(struct guard *guard, const char *format) {
    for (const char *at = format; (at = strchr(at, '%')) != NULL; at += *at != '\0') {
        at += 1 + strspn(at + 1, "#'-+ 0123456789.*hjlLtz");
        if (*at == 'n')
            return refuse(guard, "%%n assigns to a variable; leave it out");
    }
    return true;
}

/* Without a scheme, curl guesses one from the name of the host. */
static bool url_reads(struct guard *guard, const char *url) {
    const size_t host = strcspn(url, "/?");
    const bool is_web = strncasecmp(url, "http://", 7) == 0 || strncasecmp(url, "https://", 8) == 0;
    AUTO_FREE char *start = xstrndup(url, host);
    if (!is_web && (host == 0 || url[host - 1] == ':' || shape_has(start, "{@%" HOLES_TEXT) ||
                    (shape_has(start, "[") && !text_starts(start, "[::")) ||
                    shape_fits(start, "dict.*|ftp.*|imap.*|ldap.*|pop3.*|smtp.*", true)))
        return refuse(guard, "other protocols can send commands; start the address with http:// "
                             "or https://");
    if (policy_lists(guard->policy, "@acting-urls", url))
        return refuse(guard, "this address looks like an action, even by GET; "
                             "ask for a status or health page");
    return true;
}

/* A line break would start a request of the writer's own. */
static bool header_reads(struct guard *guard, const char *header) {
    if (*header == '@' || shape_has(header, "\r\n" HOLE_ANY HOLE_ROWS HOLE_NAMES) ||
        strcasestr(header, "-method") != NULL ||
        (shape_has(header, ":") && strcspn(header, " \t") < strcspn(header, ":")))
        return refuse(guard, "this value could change the method or send a file; write it out, "
                             "on one line");
    return true;
}

/* What a client may pass on to a server that it has connected to: nothing, or a goodbye. */
static bool silence_reads(struct guard *guard, const char *input) {
    return shape_fits(input, "|\n|Q\n|quit\n", true) ||
           refuse(guard, "its input would be sent to the server; add </dev/null");
}

/* For a program that joins its operands into a line, in which ; or a newline starts a command. */
static bool name_reads(struct guard *guard, const char *name) {
    return (*shape_kind(name) != *HOLE_ANY && !shape_has(name, " \n")) ||
           refuse(guard, "\"%.40s\" could start another command; give one plain name", name);
}

enum tolerance { TAKES_KNOWN, TAKES_NUMBERS, TAKES_ANY };

static const struct language {
    const char *name;
    bool (*reads)(struct guard *guard, const char *text);
    enum tolerance tolerance;
} languages[] = {
    {"@awk", awk_reads, TAKES_NUMBERS},    {"@format", format_reads, TAKES_KNOWN},
    {"@header", header_reads, TAKES_ANY},  {"@sed", sed_reads, TAKES_NUMBERS},
    {"@shell", judge_script, TAKES_KNOWN}, {"@silence", silence_reads, TAKES_ANY},
    {"@mongo", mongo_reads, TAKES_KNOWN},  {"@name", name_reads, TAKES_KNOWN},
    {"@psql", psql_reads, TAKES_NUMBERS},  {"@sqlite", sqlite_reads, TAKES_NUMBERS},
    {"@sql", sql_reads, TAKES_NUMBERS},    {"@url", url_reads, TAKES_ANY},
};

static const struct language *find(const char *name) {
    for (size_t i = 0; i < COUNT(languages); i++) {
        if (text_is(languages[i].name, name))
            return &languages[i];
    }
    return NULL;
}

bool language_exists(const char *name) {
    return find(name) != NULL;
}

/* A hole for numbers may be empty, which joins its neighbours; so each is tried both ways. */
static bool reads_with_numbers(struct guard *guard, const struct language *language,
                               const char *shape) {
    for (unsigned filled = 0, holes = 0; filled == 0 || filled < 1U << holes; filled++) {
        AUTO_BUFFER text = {0};
        holes = 0;
        for (const char *at = shape; *at != '\0'; at++) {
            if (*at != *HOLE_NUMBERS)
                buffer_add_byte(&text, *at);
            else if (holes == 4)
                return refuse(guard, "too many values are spliced in; write them out");
            else if (filled & 1U << holes++)
                buffer_add_byte(&text, '1');
        }
        guard->spliced = true;
        const bool reads =
            guard_spend(guard, text.length) && language->reads(guard, buffer_text(&text));
        guard->spliced = false;
        if (!reads)
            return false;
    }
    return true;
}

bool language_reads(struct guard *guard, const char *name, const char *shape) {
    const struct language *language = find(name);
    if (language->tolerance == TAKES_ANY || shape_is_known(shape))
        return language->reads(guard, shape);
    if (language->tolerance == TAKES_NUMBERS && !shape_has(shape, HOLES_TEXT))
        return reads_with_numbers(guard, language, shape);
    return refuse(guard,
                  "part of the %s text is not known until it runs; write it out in single quotes, "
                  "and pass values as arguments",
                  name + 1);
}

const char *regex_set_end(const char *at) {
    at += *at == '^';
    at += *at == ']';
    for (; *at != ']'; at++) {
        if (*at == '\0' || *at == '\n' || (*at == '[' && (at[1] == '.' || at[1] == '=')))
            return NULL;
        if (text_starts(at, "[:")) {
            for (at += 2; isalpha((unsigned char)*at);)
                at++;
            if (!text_starts(at++, ":]"))
                return NULL;
        }
    }
    return at;
}
