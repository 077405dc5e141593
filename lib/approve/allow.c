#include "approve/allow.h"

#include "base/file.h"
#include "base/words.h"
#include "json/field.h"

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

static bool section_allows(const struct config_section *fix, const struct list *argv) {
    config_foreach_value (rule, fix, "allow") {
        if (rule_matches(rule->value, argv))
            return true;
    }
    return false;
}

const struct config_section *allow_find(const struct config *config, const struct list *argv) {
    config_foreach (fix, config, "fix") {
        if (section_allows(fix, argv))
            return fix;
    }
    return NULL;
}

/* Every section counts, so that a broad rule written above a strict one cannot weaken it. */
const char *allow_demander(const struct config *config, const json_t *proposal,
                           const char *demand) {
    const json_t *steps = json_object_get(proposal, "steps");
    config_foreach (fix, config, "fix") {
        AUTO_LIST demands = {0};
        config_list(fix, "demand", &demands);
        for (size_t i = 0; i < json_array_size(steps) && list_has(&demands, demand); i++) {
            AUTO_LIST argv = {0};
            tree_to_list(json_object_get(json_array_get(steps, i), "argv"), &argv);
            if (section_allows(fix, &argv))
                return fix->name;
        }
    }
    return NULL;
}
