/*
 * Senders spell one thing in many ways: HostOutOfMemory, out_of_memory, "Out of memory!". So a name
 * is first made into plain words, and a pattern must match whole ones: "load" is not in "upload".
 */
#include "probe/fit.h"

#include "base/buffer.h"
#include "base/pattern.h"
#include "config/matcher.h"

#include <ctype.h>

enum { DEFAULT_PRIORITY = 50, MOST_LETTERS = 1000 };

static bool starts_word(const unsigned char *at) {
    if (isdigit(at[0]))
        return isalpha(at[-1]);
    return isupper(at[0]) && (islower(at[-1]) || (isalnum(at[-1]) && islower(at[1])));
}

/* In lower case, with one space before and after each word. */
static void add_words(struct buffer *words, const char *text) {
    buffer_add_byte(words, ' ');
    for (const unsigned char *at = (const unsigned char *)text;
         *at != '\0' && words->length < MOST_LETTERS; at++) {
        const bool letter = isalnum(*at) || *at > 127;
        if (words->data[words->length - 1] != ' ' && (!letter || starts_word(at)))
            buffer_add_byte(words, ' ');
        if (letter)
            buffer_add_byte(words, (char)tolower(*at));
    }
    buffer_add_byte(words, ' ');
}

static bool speaks_of(const struct config_section *top, const char *key, const char *words) {
    bool found = false;
    config_foreach_value (entry, top, key) {
        AUTO_FREE char *whole = xformat(" (%s) ", entry->value);
        regex_t pattern;
        struct error unusable;
        if (found || !pattern_compile(&pattern, whole, PATTERN_LINE, &unusable))
            continue;
        found = regexec(&pattern, words, 0, NULL, 0) == 0;
        regfree(&pattern);
    }
    return found;
}

static bool is_for(const struct config_section *top, const json_t *event) {
    config_foreach_value (entry, top, "for") {
        AUTO_MATCHERS matchers = {0};
        struct error impossible; /* They were checked when the file was read. */
        if (matchers_add(&matchers, entry->value, &impossible) && matchers_hold(&matchers, event))
            return true;
    }
    return false;
}

static int grade_of(const struct config_section *top, const json_t *event) {
    static const struct {
        const char *field;
        int grade;
    } places[] = {{"rule", FIT_RULE}, {"title", FIT_TITLE}, {"body", FIT_BODY}};
    if (is_for(top, event))
        return FIT_MATCHERS;
    for (size_t i = 0; i < COUNT(places); i++) {
        AUTO_BUFFER words = {0};
        add_words(&words, matcher_subject(event, places[i].field));
        if (speaks_of(top, "not-about", words.data))
            return FIT_NONE;
        if (speaks_of(top, "about", words.data))
            return places[i].grade;
    }
    return config_flag(top, "fallback", false) ? FIT_FALLBACK : FIT_NONE;
}

struct fit fit_of(const struct config_section *top, bool own, const json_t *event) {
    return (struct fit){.grade = grade_of(top, event),
                        .own = own,
                        .priority = config_number(top, "priority", DEFAULT_PRIORITY)};
}

bool fit_beats(struct fit fit, struct fit other) {
    if (fit.grade != other.grade || fit.grade == FIT_NONE)
        return fit.grade > other.grade;
    return fit.own != other.own ? fit.own : fit.priority > other.priority;
}
