#include "approve/allow.h"

#include "base/file.h"
#include "base/words.h"

/* "*" is the one wildcard; behind a backslash, a character stands for itself. */
static bool glob_matches(const char *pattern, const char *word) {
    const char *after_star = NULL, *retry = NULL;
    while (*word != '\0') {
        const char *literal = pattern + (*pattern == '\\');
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = word;
        } else if (*literal == *word) {
            pattern = literal + 1;
            word++;
        } else if (after_star != NULL) {
            pattern = after_star;
            word = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

static bool has_wildcard(const char *pattern) {
    for (; *pattern != '\0'; pattern += *pattern == '\\' ? 2 : 1) {
        if (*pattern == '*')
            return true;
    }
    return false;
}

static bool word_matches(const char *pattern, const char *word, bool is_program) {
    if (!glob_matches(pattern, word))
        return false;
    if (!has_wildcard(pattern))
        return true;
    const bool became_option = *pattern == '*' && (*word == '-' || *word == '+');
    const bool climbs = path_climbs(word) || strstr(word, "=..") != NULL;
    return !is_program && !became_option && !climbs;
}

static bool rule_matches(const char *rule, const struct list *argv) {
    AUTO_LIST patterns = {0};
    struct error impossible; /* It was checked when the file was read. */
    bool matches = words_split(rule, "*", &patterns, &impossible) && patterns.count == argv->count;
    for (size_t i = 0; matches && i < argv->count; i++)
        matches = word_matches(patterns.items[i], argv->items[i], i == 0);
    return matches;
}

const struct config_section *allow_find(const struct config *config, const struct list *argv) {
    config_foreach (fix, config, "fix") {
        config_foreach_value (rule, fix, "allow") {
            if (rule_matches(rule->value, argv))
                return fix;
        }
    }
    return NULL;
}
