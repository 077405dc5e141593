#include "approve/allow.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/words.h"
#include "record/proposal.h"
#include "record/story.h"
#include "json/field.h"

#define DEFAULT_STEP_TIMEOUT (10 * MINUTE)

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
    const bool climbs =
        strstr(word, "../") != NULL || strstr(word, "=..") != NULL || text_ends(word, "..");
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

static bool section_allows(const struct config_section *fix, const json_t *step) {
    AUTO_LIST hosts = {0};
    AUTO_LIST argv = {0};
    config_list(fix, "host", &hosts);
    if (!tree_to_list(json_object_get(step, "argv"), &argv) ||
        (hosts.count > 0 && !list_has(&hosts, field_text(step, "host"))))
        return false;
    config_foreach_value (rule, fix, "allow") {
        if (rule_matches(rule->value, &argv))
            return true;
    }
    return false;
}

const struct config_section *allow_find(const struct config *config, const json_t *step) {
    config_foreach (fix, config, "fix") {
        if (section_allows(fix, step))
            return fix;
    }
    return NULL;
}

bool allow_check(const struct config *config, const json_t *step, struct error *error) {
    AUTO_BUFFER command = {0};
    story_add_command(&command, json_object_get(step, "argv"));
    return allow_find(config, step) != NULL ||
           fail(error, EX_NOPERM, "no [fix] rule allows: %s", buffer_text(&command));
}

int64_t allow_timeout(const struct config_section *rule) {
    return config_duration(rule, "timeout", DEFAULT_STEP_TIMEOUT);
}

/* Every section counts, so that a broad rule written above a strict one cannot weaken it. */
const char *allow_demander(const struct config *config, const json_t *proposal,
                           const char *demand) {
    config_foreach (fix, config, "fix") {
        AUTO_LIST demands = {0};
        config_list(fix, "demand", &demands);
        for (size_t i = 0; proposal_step(proposal, i) != NULL && list_has(&demands, demand); i++) {
            if (section_allows(fix, proposal_step(proposal, i)))
                return fix->name;
        }
    }
    return NULL;
}
