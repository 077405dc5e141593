/*
 * Words stay as they were: another name is another cause, and a model should look at it. Figures
 * are freed as far as their kind allows, so that 97% is known again in 99% but not in 12%.
 */
#include "learn/likeness.h"

#include "base/text.h"
#include "base/utf8.h"
#include "learn/token.h"
#include "probe/figure.h"
#include "json/field.h"

#include <ctype.h>
#include <stdlib.h>

#define BLANKS " \t"
#define WRAPPING "\"'`()[]{}<>,;:."

enum { SHORTEST_NAMED_WORD = 4, SMALL_AMOUNT = 100, PERCENT_SLACK = 10 };

/* One sign's keys in the making. */
struct keys {
    struct buffer when;
    struct list as;
    struct buffer between;
};

static void keys_release(struct keys *keys) {
    buffer_release(&keys->when);
    list_release(&keys->as);
    buffer_release(&keys->between);
}

void likeness_release(struct likeness *likeness) {
    list_release(&likeness->pids);
    json_decref(likeness->names);
}

/* A pid is kept apart from an amount that happens to have the same digits. The caller frees it. */
static char *key_of(const char *at, struct token token) {
    return xformat("%s%.*s", token.kind == TOKEN_PID ? "pid " : "", (int)token.number, at);
}

static const json_t *captured_as(const struct likeness *likeness, const char *at,
                                 struct token token) {
    AUTO_FREE char *key = key_of(at, token);
    return json_object_get(likeness->names, key);
}

static void add_amount(struct buffer *out, double amount, bool has_unit) {
    const char *unit = " KMGTP";
    for (; has_unit && amount >= 1024 && unit[1] != '\0'; unit++)
        amount /= 1024;
    buffer_printf(out, amount < 10 ? " %.2g%.*s" : " %.0f%.*s", amount, *unit != ' ', unit);
}

/* Which way is bad is not known, so both are bounded; but a high percentage is about being high. */
static void add_bounds(struct buffer *between, const char *name, const char *figure,
                       bool has_unit) {
    double amount = 0;
    figure_amount(figure, &amount);
    const bool percent = text_ends(figure, "%");
    const double factor = percent ? 2 : amount < SMALL_AMOUNT ? 3 : 10;
    const bool high = percent && amount >= 50 && amount <= 100;
    buffer_printf(between, "between = %s", name);
    add_amount(between,
               high            ? amount - PERCENT_SLACK
               : amount < 0.01 ? 0
                               : amount / factor,
               has_unit && !percent);
    add_amount(between, amount < 0.01 ? 0.03 : amount * factor, has_unit && !percent);
    buffer_add_byte(between, '\n');
}

/* The signs of INI comments and quotes go in brackets. Returns how many bytes it took. */
static size_t add_literal(struct buffer *when, const char *at) {
    uint32_t character;
    const size_t size = utf8_read(at, strnlen(at, 4), &character);
    AUTO_FREE char *one = xstrndup(at, size > 0 ? size : 1);
    AUTO_BUFFER visible = {0};
    text_add_visible(&visible, one);
    if (!text_is(visible.data, one))
        buffer_add_text(when, ".+");
    else if (strchr("#;\"'`", *at) != NULL)
        buffer_printf(when, "[%c]", *at);
    else
        buffer_printf(when, "%s%s", strchr("\\^$.|?*+()[{", *at) != NULL ? "\\" : "", one);
    return strlen(one);
}

static const char *form_of(const char *at, struct token token) {
    switch (token.kind) {
    case TOKEN_TIME:
        return "\\d[-\\d:/.,T+]*Z?";
    case TOKEN_HASH:
        return "[\\da-f-]+";
    case TOKEN_AMOUNT:
        return token.number == token.length ? "[\\d.]+"
               : at[token.number] == '%'    ? "[\\d.]+%"
                                            : "[\\d.]+ ?[kKMGT]?i?B?";
    default:
        return "\\d+";
    }
}

/* A pid keeps its name, so that two signs must be of the same process. */
static void add_capture(struct likeness *likeness, const char *at, struct token token,
                        struct keys *keys) {
    const json_t *earlier = captured_as(likeness, at, token);
    const bool is_pid = token.kind == TOKEN_PID, has_unit = token.number < token.length;
    AUTO_FREE char *key = key_of(at, token);
    AUTO_FREE char *figure = xstrndup(at, token.length);
    AUTO_FREE char *name = is_pid && earlier != NULL
                               ? xstrdup(field_text(earlier, "name"))
                               : xformat("%s%d", is_pid ? "pid" : "n", ++likeness->given);
    buffer_printf(&keys->when, "(%s)", form_of(at, token));
    list_add(&keys->as, name);
    if (token.kind == TOKEN_AMOUNT)
        add_bounds(&keys->between, name, figure, has_unit);
    if (earlier == NULL)
        json_object_set_new(likeness->names, key,
                            json_pack("{s:s, s:b}", "name", name, "unit", has_unit));
}

/* Returns where it ends, which is past the blank in "4.2 GB". */
static const char *add_field(struct likeness *likeness, const char *line, const char *at,
                             struct keys *keys) {
    while (*at != '\0' && strchr(BLANKS, *at) == NULL) {
        const struct token token = token_at(line, at, &likeness->pids);
        const char *end = at + token.length;
        if (token.kind == TOKEN_CALENDAR)
            buffer_add_text(&keys->when, "\\w+");
        else if (token.kind != TOKEN_FIXED && keys->as.count < LIKENESS_CAPTURES)
            add_capture(likeness, at, token, keys);
        else if (token.kind != TOKEN_FIXED && token.kind != TOKEN_AMOUNT)
            buffer_add_text(&keys->when, form_of(at, token));
        else
            while (at < end)
                at += add_literal(&keys->when, at);
        at = at > end ? at : end;
    }
    return at;
}

static bool has_word(const char *text, const char *word) {
    for (const char *at = text; *word != '\0' && (at = strstr(at, word)) != NULL; at++) {
        if ((at == text || !isalnum((unsigned char)at[-1])) &&
            !isalnum((unsigned char)at[strlen(word)]))
            return true;
    }
    return false;
}

/* A field without its key= and the punctuation around it. The caller frees it. */
static char *bare_word(const char *field, size_t length) {
    const char *equals = memchr(field, '=', length), *end = field + length;
    field = equals != NULL ? equals + 1 : field;
    while (field < end && strchr(WRAPPING, *field) != NULL)
        field++;
    while (field < end && strchr(WRAPPING, end[-1]) != NULL)
        end--;
    return xstrndup(field, (size_t)(end - field));
}

/* A pid is seldom a field by itself: pid=7, sshd[7]: or /proc/7/fd. */
static bool holds_named_pid(const struct likeness *likeness, const char *line, const char *field,
                            size_t length) {
    for (const char *at = field; at < field + length;) {
        const struct token token = token_at(line, at, &likeness->pids);
        AUTO_FREE char *digits = xstrndup(at, token.length);
        if (token.kind == TOKEN_PID && has_word(likeness->conclusion, digits))
            return true;
        at += token.length;
    }
    return false;
}

/* What the diagnosis will say again must have been seen again. */
static bool is_in_conclusion(const struct likeness *likeness, const char *line, const char *field,
                             size_t length) {
    AUTO_FREE char *word = bare_word(field, length);
    const char *last_part = strrchr(word, '/');
    if (holds_named_pid(likeness, line, field, length))
        return true;
    return strlen(word) >= (isdigit((unsigned char)*word) ? 2 : SHORTEST_NAMED_WORD) &&
           (has_word(likeness->conclusion, word) ||
            (last_part != NULL && strlen(last_part) > SHORTEST_NAMED_WORD &&
             has_word(likeness->conclusion, last_part + 1)));
}

void likeness_of_line(struct likeness *likeness, const char *line, size_t quote_at,
                      size_t quote_length, struct buffer *out) {
    AUTO(keys_release) struct keys keys = {0};
    const char *quote = line + quote_at;
    bool skipped = false;
    for (const char *at = line; *(at += strspn(at, BLANKS)) != '\0';) {
        const size_t length = strcspn(at, BLANKS);
        if ((at + length <= quote || at >= quote + quote_length) &&
            !is_in_conclusion(likeness, line, at, length)) {
            skipped = true;
            at += length;
            continue;
        }
        if (keys.when.length == 0)
            buffer_add_text(&keys.when, skipped ? "\\s" : "^");
        else
            buffer_add_text(&keys.when, skipped ? "\\s.*\\s" : "\\s+");
        skipped = false;
        at = add_field(likeness, line, at, &keys);
    }
    AUTO_FREE char *names = list_join(&keys.as, ", ");
    buffer_printf(out, "when = %s%s\n", buffer_text(&keys.when), skipped ? "\\s" : "$");
    if (keys.as.count > 0)
        buffer_printf(out, "as = %s\n%s", names, buffer_text(&keys.between));
}

void likeness_of_command(const struct likeness *likeness, const char *command, struct buffer *out,
                         struct list *missing) {
    for (const char *at = command; *at != '\0';) {
        struct token token = token_at(command, at, &likeness->pids);
        if (token.length == strlen(command) && list_has(&likeness->pids, command))
            token.kind = TOKEN_PID; /* A snapshot's focus. */
        const json_t *captured = token.kind == TOKEN_PID ? captured_as(likeness, at, token) : NULL;
        if (captured != NULL)
            buffer_printf(out, "{%s}", field_text(captured, "name"));
        else
            buffer_add(out, at, token.length);
        if (captured == NULL && token.kind == TOKEN_PID)
            list_add_part(missing, at, token.length);
        at += token.length;
    }
}

static bool stands_in(const char *rules, const char *text, const char *at) {
    const char *start = at;
    while (start > text && start[-1] != ' ')
        start--;
    AUTO_FREE char *word = bare_word(start, strcspn(start, " "));
    return strpbrk(word, "/-_.") != NULL && !isdigit((unsigned char)*word) && has_word(rules, word);
}

/* Braces would name a value, and after a blank these would begin a comment. */
static void add_prose(struct buffer *out, const char *at, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (strchr("#;", at[i]) != NULL && text_ends(buffer_text(out), " "))
            buffer_cut(out, out->length - 1);
        buffer_add(out, at[i] == '{' ? "(" : at[i] == '}' ? ")" : at + i, 1);
    }
}

bool likeness_of_conclusion(const struct likeness *likeness, const char *rules,
                            struct buffer *out) {
    AUTO_LIST words = {0};
    AUTO_BUFFER visible = {0};
    list_split(&words, likeness->conclusion, " \t\r\n");
    AUTO_FREE char *joined = list_join(&words, " ");
    text_add_visible(&visible, joined);
    const char *text = buffer_text(&visible);
    bool whole = true;
    for (const char *at = text; *at != '\0';) {
        const struct token token = token_at(text, at, &likeness->pids);
        const bool varies = token.kind != TOKEN_FIXED && token.kind != TOKEN_CALENDAR;
        const json_t *captured = varies ? captured_as(likeness, at, token) : NULL;
        const size_t unit = token.length - token.number;
        const bool stale = captured == NULL && varies && !stands_in(rules, text, at);
        whole = whole && !stale;
        if (captured != NULL)
            buffer_printf(out, "{%s}%.*s", field_text(captured, "name"),
                          json_is_true(json_object_get(captured, "unit")) ? 0 : (int)unit,
                          at + token.number);
        else if (stale)
            buffer_printf(out, "N%.*s", (int)unit, at + token.number);
        else
            add_prose(out, at, token.length);
        at += token.length;
    }
    return whole;
}
