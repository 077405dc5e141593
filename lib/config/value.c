#include "config/value.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/words.h"
#include "config/matcher.h"

#include <ctype.h>
#include <stdlib.h>

/* Each reader gets text that it may alter, and returns the value to store, or NULL. */
struct reading {
    const struct key_spec *spec;
    const char *folder;
    struct error *error;
};

#define refuse(reading, ...) (error_set((reading)->error, EX_CONFIG, __VA_ARGS__), NULL)

char *value_unquote(char *text) {
    const size_t length = strlen(text);
    if ((*text != '"' && *text != '\'') || strchr(text + 1, *text) != text + length - 1)
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

char *value_expand(const char *text, struct error *error) {
    AUTO_BUFFER expanded = {0};
    for (const char *open, *close;
         (open = strstr(text, "${")) != NULL && (close = strchr(open, '}')) != NULL;
         text = close + 1) {
        AUTO_FREE char *name = xstrndup(open + 2, (size_t)(close - open - 2));
        const char *value = getenv(name);
        if (value == NULL || *value == '\0') {
            error_set(error, EX_CONFIG, "${%s} is not set", name);
            return NULL;
        }
        buffer_add(&expanded, text, (size_t)(open - text));
        buffer_add_text(&expanded, value);
    }
    buffer_add_text(&expanded, text);
    return buffer_detach(&expanded);
}

static char *read_text(const struct reading *reading, char *text) {
    (void)reading;
    return xstrdup(text);
}

static char *read_path(const struct reading *reading, char *text) {
    AUTO_FREE char *homed = text_starts(text, "~/") ? xformat("${HOME}%s", text + 1) : NULL;
    AUTO_FREE char *expanded = value_expand(homed != NULL ? homed : text, reading->error);
    return expanded != NULL ? path_from(reading->folder, expanded) : NULL;
}

static char *read_choice(const struct reading *reading, char *text) {
    const char *choices = reading->spec->choices;
    if (choices != NULL && !text_among(text_lower(text), choices))
        return refuse(reading, "\"%s\" is not one of: %s", text, choices);
    return xstrdup(text);
}

/* Several items are stored with newlines between, which no item can hold. */
static char *read_items(const struct reading *reading, const char *text, const char *separators,
                        char *(*read_item)(const struct reading *, char *)) {
    AUTO_LIST written = {0};
    AUTO_LIST items = {0};
    list_split(&written, text, separators);
    for (size_t i = 0; i < written.count; i++) {
        char *item = read_item(reading, value_unquote(written.items[i]));
        if (item == NULL)
            return NULL;
        list_adopt(&items, item);
    }
    return list_join(&items, "\n");
}

static char *read_paths(const struct reading *reading, char *text) {
    return read_items(reading, text, ",", read_path);
}

static char *read_list(const struct reading *reading, char *text) {
    return read_items(reading, text, ", \t", read_choice);
}

static char *read_flag(const struct reading *reading, char *text) {
    if (text_among(text_lower(text), "yes true on 1"))
        return xstrdup("yes");
    if (text_among(text, "no false off 0"))
        return xstrdup("no");
    return refuse(reading, "\"%s\" is neither yes nor no", text);
}

static char *read_number(const struct reading *reading, char *text) {
    if (text[strspn(text, "0123456789")] != '\0' || strlen(text) > 18)
        return refuse(reading, "\"%s\" is not a whole number", text);
    return xstrdup(text);
}

static char *read_amount(const struct reading *reading, char *text) {
    char *digits = text + (*text == '$'), *end;
    strtod(digits, &end);
    if (end == digits || *end != '\0' || digits[strspn(digits, "0123456789.")] != '\0')
        return refuse(reading, "\"%s\" is not an amount like 5 or 0.25", text);
    return xstrdup(digits);
}

static char *read_duration(const struct reading *reading, char *text) {
    int64_t duration;
    if (!duration_parse(text, &duration))
        return refuse(reading, "\"%s\" is not a duration like 30s, 15m or 2h", text);
    return xformat("%lld", (long long)duration);
}

static char *read_command(const struct reading *reading, char *text) {
    AUTO_LIST words = {0};
    return words_split(text, "", &words, reading->error) ? xstrdup(text) : NULL;
}

static char *read_matchers(const struct reading *reading, char *text) {
    AUTO_MATCHERS matchers = {0};
    return matchers_add(&matchers, text, reading->error) ? xstrdup(text) : NULL;
}

static char *read_pattern(const struct reading *reading, char *text) {
    regex_t pattern;
    if (!pattern_compile(&pattern, text, PATTERN_LINE, reading->error))
        return NULL;
    regfree(&pattern);
    return xstrdup(text);
}

static const struct {
    char *(*read)(const struct reading *reading, char *text);
    bool own_quoting; /* Quotes and semicolons within it are its own syntax. */
} types[] = {
    [VALUE_TEXT] = {.read = read_text},
    [VALUE_SECRET] = {.read = read_text},
    [VALUE_PATH] = {.read = read_path},
    [VALUE_PATHS] = {.read = read_paths},
    [VALUE_CHOICE] = {.read = read_choice},
    [VALUE_LIST] = {.read = read_list},
    [VALUE_FLAG] = {.read = read_flag},
    [VALUE_NUMBER] = {.read = read_number},
    [VALUE_AMOUNT] = {.read = read_amount},
    [VALUE_DURATION] = {.read = read_duration},
    [VALUE_COMMAND] = {.read = read_command, .own_quoting = true},
    [VALUE_MATCHERS] = {.read = read_matchers, .own_quoting = true},
    [VALUE_PATTERN] = {.read = read_pattern},
};

/* A comment's sign has white space on both sides, so "#ops" and "a;b" are values. */
static void cut_comment(char *text, bool own_quoting) {
    char quote = '\0';
    const char *first = text + strspn(text, " \t");
    for (char *at = text; *at != '\0'; at++) {
        if (*at == '\\' && own_quoting && quote != '\'' && at[1] != '\0') {
            at++;
        } else if (quote != '\0') {
            quote = *at == quote ? '\0' : quote;
        } else if ((*at == '"' || *at == '\'') && (own_quoting || at == first)) {
            quote = *at;
        } else if ((*at == '#' || (*at == ';' && !own_quoting)) && at > text &&
                   isblank((unsigned char)at[-1]) && strchr(" \t", at[1]) != NULL) {
            *at = '\0';
            return;
        }
    }
}

char *value_read(const struct key_spec *spec, char *text, const char *folder, struct error *error) {
    const struct reading reading = {.spec = spec, .folder = folder, .error = error};
    cut_comment(text, types[spec->type].own_quoting);
    text = text_trim(text);
    if (!types[spec->type].own_quoting)
        text = value_unquote(text);
    if (*text == '\0')
        return refuse(&reading, "the value is missing");
    return types[spec->type].read(&reading, text);
}
