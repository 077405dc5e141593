/* Reads rules. Words are cut out of the text where they lie, and patterns are never compiled. */
#include "guard/policy.h"

#include "base/text.h"
#include "guard/language.h"

#include <stdlib.h>

#define BLANKS " \t\r"

static const struct {
    const char *word;
    unsigned traits;
} traits[] = {
    {"any", TRAIT_ANY_OPTION | TRAIT_OPERANDS},
    {"any-option", TRAIT_ANY_OPTION},
    {"operands", TRAIT_OPERANDS},
    {"single-dash", TRAIT_SINGLE_DASH},
    {"ordered", TRAIT_ORDERED},
    {"leading", TRAIT_LEADING},
    {"any-case", TRAIT_ANY_CASE},
    {"alone", TRAIT_ALONE},
    {"never", TRAIT_NEVER},
    {"export", TRAIT_EXPORT},
};

static const struct {
    const char *word;
    size_t offset;
    const char *choices;
    unsigned traits;
} settings[] = {
    {"first", offsetof(struct rule, first), NULL, TRAIT_OPERANDS},
    {"each", offsetof(struct rule, each), NULL, TRAIT_OPERANDS},
    {"input", offsetof(struct rule, input), NULL, 0},
    {"needs", offsetof(struct rule, needs), NULL, 0},
    {"hint", offsetof(struct rule, hint), NULL, 0},
    {"runs", offsetof(struct rule, runs), "command line env xargs test", 0},
    {"prints", offsetof(struct rule, prints),
     "numbers names rows outside input column operands nothing", 0},
};

struct policy_reader {
    struct policy *policy;
    char *at;
    int line;
    int word_line;
    bool at_margin; /* at is the first character of a line. */
    struct error *error;
};

static void skip_space(struct policy_reader *reader) {
    for (;; reader->at++) {
        if (*reader->at == '#')
            reader->at += strcspn(reader->at, "\n");
        if (*reader->at == '\0' || strchr(BLANKS "\n", *reader->at) == NULL)
            return;
        reader->at_margin = *reader->at == '\n';
        reader->line += reader->at_margin;
    }
}

/* Leaves *word NULL where the rule ends. A word that ends in | goes on after the white space. */
static bool read_word(struct policy_reader *reader, char **word) {
    skip_space(reader);
    *word = NULL;
    if (*reader->at == '\0' || reader->at_margin)
        return true;
    reader->word_line = reader->line;
    char *out = *word = reader->at;
    bool quoted = false;
    for (char last = '\0'; *reader->at != '\0';) {
        const char character = *reader->at;
        if (character > ' ' || (quoted && character != '\n') || !strchr(BLANKS "\n", character)) {
            last = *reader->at++;
            if (character == '"')
                quoted = !quoted;
            else
                *out++ = character;
        } else if (last == '|' && !quoted) {
            skip_space(reader);
            if (*reader->at == '\0' || reader->at_margin)
                return fail(reader->error, EX_CONFIG, "nothing follows the |");
        } else {
            break;
        }
    }
    reader->at_margin = *reader->at == '\n';
    reader->line += reader->at_margin;
    reader->at += *reader->at != '\0';
    *out = '\0';
    return !quoted || fail(reader->error, EX_CONFIG, "a quote is not closed");
}

static bool check_language(const char *pattern, struct error *error) {
    return *pattern != '@' || language_exists(pattern) ||
           fail(error, EX_CONFIG, "unknown language \"%s\"", pattern);
}

static bool take_option(struct policy_reader *reader, struct rule *rule, char *word) {
    struct option_rule *option = arena_take(&reader->policy->arena, sizeof *option);
    option->refused = *word == '!';
    option->names = word + option->refused;
    option->next = rule->options;
    rule->options = option;
    char *equals = strchr(word, '=');
    if (equals != NULL) {
        *equals++ = '\0';
        option->value = text_is(equals, "?") ? VALUE_ATTACHED : VALUE_REQUIRED;
        option->pattern = *equals != '\0' && option->value == VALUE_REQUIRED ? equals : NULL;
    }
    if (option->names[0] != '-' || option->names[1] == '\0' ||
        (option->names[1] == '[' && strchr(word, ']') != word + strlen(word) - 1))
        return fail(reader->error, EX_CONFIG, "\"%s\" is not -x, -[xyz] or --name", word);
    if (option->refused && equals != NULL)
        return fail(reader->error, EX_CONFIG, "%s refuses any value; leave out the =", word);
    return option->pattern == NULL || text_is(option->pattern, "@command") ||
           text_is(option->pattern, "@placeholder") ||
           check_language(option->pattern, reader->error);
}

static bool take_count(struct rule *rule, const char *value, struct error *error) {
    if (*value == '\0' || strlen(value) > 4 || value[strspn(value, "0123456789")] != '\0')
        return fail(error, EX_CONFIG, "operands: \"%s\" is not a number", value);
    rule->most_operands = (int)strtol(value, NULL, 10);
    rule->traits |= TRAIT_OPERANDS;
    return true;
}

static bool take_setting(struct rule *rule, char *word, struct error *error) {
    char *value = strchr(word, '=');
    if (value != NULL)
        *value++ = '\0';
    if (value != NULL && text_is(word, "operands"))
        return take_count(rule, value, error);
    for (size_t i = 0; i < COUNT(traits); i++) {
        if (text_is(word, traits[i].word)) {
            rule->traits |= traits[i].traits;
            return value == NULL || fail(error, EX_CONFIG, "%s takes no value", word);
        }
    }
    for (size_t i = 0; i < COUNT(settings); i++) {
        if (!text_is(word, settings[i].word))
            continue;
        const char **setting = (const char **)((char *)rule + settings[i].offset);
        if (value == NULL || *setting != NULL)
            return fail(error, EX_CONFIG, "%s takes one value, as in %s=...", word, word);
        if (settings[i].choices != NULL && !text_among(value, settings[i].choices))
            return fail(error, EX_CONFIG, "%s: \"%s\" is not one of: %s", word, value,
                        settings[i].choices);
        *setting = value;
        rule->traits |= settings[i].traits;
        return check_language(value, error);
    }
    struct nearest nearest = {.word = word};
    for (size_t i = 0; i < COUNT(traits); i++)
        nearest_offer(&nearest, traits[i].word);
    for (size_t i = 0; i < COUNT(settings); i++)
        nearest_offer(&nearest, settings[i].word);
    return fail(error, EX_CONFIG, "unknown word \"%s\"; the nearest is \"%s\"", word, nearest.best);
}

static bool read_heading(struct policy_reader *reader, struct rule *rule) {
    for (bool last = false; !last;) {
        char *word;
        if (!read_word(reader, &word))
            return false;
        if (word == NULL || (rule->traits & TRAIT_SHARED))
            return fail(reader->error, EX_CONFIG, "expected \"PROGRAM [SUBCOMMAND]: WORDS\"");
        last = text_ends(word, ":");
        word[strlen(word) - last] = '\0';
        if (*word == '\0' && rule->names != NULL)
            continue;
        if (*word == '-' && rule->names != NULL)
            return fail(reader->error, EX_CONFIG, "put the option %s after the colon", word);
        if (rule->names == NULL)
            rule->names = word;
        else if (text_is(word, "..."))
            rule->traits |= TRAIT_SHARED;
        else if (rule->path_length < MOST_PATH_WORDS)
            rule->path[rule->path_length++] = word;
        else
            return fail(reader->error, EX_CONFIG, "more than %d subcommands", MOST_PATH_WORDS);
    }
    return true;
}

/* A word that would be ignored is an error: its author believes that it restricts something. */
static bool check_rule(const struct rule *rule, struct error *error) {
    const bool limits = rule->first || rule->each || rule->most_operands != ANY_NUMBER;
    if (*rule->names == '@' && (rule->each == NULL || *rule->each == '@'))
        return fail(error, EX_CONFIG, "the list %s needs each=WORDS", rule->names);
    if (*rule->names != '$' && (*rule->names == '\0' || strchr(rule->names, '*') != NULL))
        return fail(error, EX_CONFIG, "name each program in full");
    if ((*rule->names == '$') != ((rule->traits & TRAIT_EXPORT) != 0) &&
        !(rule->traits & TRAIT_NEVER))
        return fail(error, EX_CONFIG, "export goes with $NAME, and $NAME with export or never");
    if ((rule->traits & TRAIT_NEVER) && (rule->options != NULL || limits))
        return fail(error, EX_CONFIG, "never takes only a hint; to refuse an option, write !-x");
    if ((rule->traits & TRAIT_SHARED) &&
        (limits || rule->needs || rule->runs || rule->input || rule->prints))
        return fail(error, EX_CONFIG, "a rule with ... holds only options, their style and a hint");
    if (rule->runs != NULL && limits)
        return fail(error, EX_CONFIG, "with runs, put the program's own operands before the colon");
    return true;
}

static bool read_rule(struct policy_reader *reader) {
    struct rule *rule = arena_take(&reader->policy->arena, sizeof *rule);
    rule->most_operands = ANY_NUMBER;
    const int first_line = reader->word_line = reader->line;
    if (!reader->at_margin)
        return fail(reader->error, EX_CONFIG, "an indented line has no rule to continue");
    reader->at_margin = false;
    if (!read_heading(reader, rule))
        return false;
    for (char *word;;) {
        if (!read_word(reader, &word))
            return false;
        if (word == NULL)
            break;
        if (!(*word == '-' || *word == '!' ? take_option(reader, rule, word)
                                           : take_setting(rule, word, reader->error)))
            return false;
    }
    reader->word_line = first_line;
    if (!check_rule(rule, reader->error))
        return false;
    if (*rule->names == '$') {
        policy_add(reader->policy, rule->names++, 1, rule);
        return true;
    }
    for (const char *name = rule->names; *name != '\0'; name += *name == '|') {
        const size_t length = strcspn(name, "|");
        policy_add(reader->policy, name, length, rule);
        name += length;
    }
    return true;
}

bool policy_parse(struct policy *policy, const char *path, char *text, struct error *error) {
    struct policy_reader reader = {policy, text, .line = 1, .at_margin = true, .error = error};
    for (skip_space(&reader); *reader.at != '\0';) {
        if (!read_rule(&reader))
            return fail_within(error, "%s:%d", path, reader.word_line);
    }
    return true;
}
