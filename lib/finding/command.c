/* Reads a linter's arguments, and puts its section's flags among them. */
#include "finding/mapping.h"

#include "base/text.h"
#include "base/words.h"

#include <fnmatch.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/*
 * How many words an option takes up, if it is one of the forms; otherwise 0. A form that ends in
 * "=" has a value, which is the next word unless it is attached.
 */
static size_t option_size(const struct list *forms, char *const *word) {
    AUTO_FREE char *name = xstrndup(*word, strcspn(*word, "="));
    for (size_t i = 0; i < forms->count; i++) {
        AUTO_FREE char *form = xstrndup(forms->items[i], strcspn(forms->items[i], "="));
        const bool has_value = text_ends(forms->items[i], "=");
        if (*form != '-')
            continue;
        if (fnmatch(form, name, 0) == 0)
            return has_value && text_is(name, *word) && word[1] != NULL ? 2 : 1;
        if (has_value && strlen(form) == 2 && text_starts(*word, form))
            return 1;
    }
    return 0;
}

static bool is_last(const char *word) {
    return word == NULL || text_is(word, "--");
}

static bool has_option(const struct linter *linter, const char *key, char *const *words) {
    AUTO_LIST forms = {0};
    mapping_list(linter, key, &forms);
    for (; !is_last(*words); words++) {
        if (option_size(&forms, words) > 0)
            return true;
    }
    return false;
}

/* Whether an option may be one of the forms, cut short ("--form") or in a cluster ("-xf"). */
static bool may_have_option(const struct linter *linter, const char *key, char *const *words) {
    AUTO_LIST forms = {0};
    mapping_list(linter, key, &forms);
    for (; !is_last(*words); words++) {
        const char *word = *words;
        for (size_t i = 0; i < forms.count && *word == '-'; i++) {
            const char *form = forms.items[i];
            const bool is_letter = *form == '-' && strcspn(form, "=") == 2;
            if (word[1] == '-' ? strncmp(form, word, strcspn(word, "=")) == 0
                               : is_letter && memchr(word, form[1], strspn(word, "-" LETTERS)))
                return true;
        }
    }
    return false;
}

static bool lists(const struct linter *linter, const char *key, const char *word) {
    AUTO_LIST items = {0};
    mapping_list(linter, key, &items);
    return word != NULL && list_has(&items, word);
}

/* What follows the word that names the linter, which in "python3 -m mypy" is not the first. */
static char *const *after_name(const struct linter *linter, char *const *words) {
    for (; *words != NULL; words++) {
        for (size_t i = 0; i < linter->count; i++) {
            if (text_is(basename(*words), linter->layers[i]->name))
                return words + 1;
        }
    }
    return NULL;
}

static char *const *arguments_of(const struct linter *linter, char *const *words) {
    char *const *arguments = after_name(linter, words);
    return arguments != NULL ? arguments : words + 1;
}

/* Points to the last word if there is none. */
static char *const *find_verb(const struct linter *linter, char *const *words) {
    while (!is_last(*words) && !lists(linter, "verb", *words) &&
           !lists(linter, "other-verbs", *words) &&
           (**words == '-' || !lists(linter, "edits", *words)))
        words++;
    return words;
}

enum linter_use linter_use_of(const struct linter *linter, char *const *words) {
    char *const *arguments = arguments_of(linter, words);
    const bool has_verbs = mapping_text(linter, "verb") != NULL;
    const char *verb = has_verbs ? *find_verb(linter, arguments) : NULL;
    if (has_option(linter, "edits", arguments) || lists(linter, "edits", verb))
        return has_option(linter, "edits-unless", arguments) ? LINTER_ASIDE : LINTER_EDITS;
    if ((has_verbs && !lists(linter, "verb", verb)) || has_option(linter, "asides", arguments))
        return LINTER_ASIDE;
    const bool is_plain = !has_option(linter, "formats", arguments) &&
                          !may_have_option(linter, "formats", arguments) &&
                          !may_have_option(linter, "asides", arguments) &&
                          !may_have_option(linter, "edits", arguments);
    return is_plain ? LINTER_LINTS : LINTER_OWN_FORMAT;
}

const char *linter_name_in(char *const *words) {
    const char *program = basename(words[0]);
    const bool is_python = text_is(program, "python") || fnmatch("python[0-9]*", program, 0) == 0;
    return is_python && text_is(words[1], "-m") && words[2] != NULL ? words[2] : program;
}

/* As early as may be, since some take no option after a file. A script's go after its words. */
static char *const *place_of_flags(const struct linter *linter, char *const *words) {
    if (mapping_text(linter, "verb") != NULL)
        return find_verb(linter, arguments_of(linter, words)) + 1;
    if (after_name(linter, words) != NULL)
        return after_name(linter, words);
    while (!is_last(*words))
        words++;
    return words;
}

/* Some refuse an option that is given twice, so one that they gave already is left out. */
static bool add_flags(const struct linter *linter, const struct list *theirs, struct list *argv,
                      struct error *error) {
    const char *text = mapping_text(linter, "flags");
    AUTO_LIST flags = {0};
    if (text != NULL && !words_split(text, "", &flags, error))
        return false;
    for (char *const *flag = flags.items; flag != NULL && *flag != NULL; flag++) {
        const bool stands_alone = **flag == '-' && (flag[1] == NULL || *flag[1] == '-');
        if (**flag != '\0' && !(stands_alone && list_has(theirs, *flag)))
            list_add(argv, *flag);
    }
    return true;
}

bool linter_command(const struct linter *linter, char *const *words, struct list *argv,
                    struct error *error) {
    const enum linter_use use = linter_use_of(linter, words);
    if (use == LINTER_EDITS)
        return fail(error, EX_USAGE,
                    "with these arguments %s would change files, which a check never does; run it "
                    "by itself",
                    linter->name);
    if (use == LINTER_ASIDE) {
        for (; *words != NULL; words++)
            list_add(argv, *words);
        return true;
    }
    AUTO_LIST formats = {0};
    AUTO_LIST kept = {0};
    mapping_list(linter, "formats", &formats);
    char *const *arguments = arguments_of(linter, words);
    char *const *place = place_of_flags(linter, words);
    size_t before = 0;
    bool are_options = true;
    for (char *const *word = words; *word != NULL;) {
        are_options = are_options && (word < arguments || !is_last(*word));
        const size_t dropped = are_options && word >= arguments ? option_size(&formats, word) : 0;
        if (dropped == 0)
            list_add(&kept, *word);
        before = word < place ? kept.count : before;
        word += dropped > 0 ? dropped : 1;
    }
    for (size_t i = 0; i < before; i++)
        list_add(argv, kept.items[i]);
    const bool added = add_flags(linter, &kept, argv, error);
    for (size_t i = before; i < kept.count; i++)
        list_add(argv, kept.items[i]);
    return added;
}
