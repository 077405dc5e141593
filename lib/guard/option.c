/*
 * Reads options as getopt_long would, or as whole words after one dash. Where a rule takes any
 * option, we do not know which of them take a value, so the word after one is read both ways.
 */
#include "guard/form.h"

#include "base/text.h"

enum { LONGEST_OPTION = 96 };

static bool names_option(const struct option_rule *option, const char *name) {
    if (option->names[1] != '[')
        return shape_fits(name, option->names, false);
    return name[1] != '\0' && name[1] != ']' && name[2] == '\0' &&
           strchr(option->names + 2, name[1]) != NULL;
}

static bool abbreviates(const struct option_rule *option, const char *name) {
    for (const char *choice = option->names; choice != NULL; choice = strchr(choice, '|')) {
        choice += *choice == '|';
        if (text_starts(choice, name))
            return true;
    }
    return false;
}

static const struct option_rule *find_in(const struct form *form, const struct rule *rule,
                                         const char *name, bool refused) {
    for (const struct option_rule *option = rule->options; option != NULL; option = option->next) {
        form->guard->steps_left--;
        if (option->refused == refused && names_option(option, name))
            return option;
    }
    return NULL;
}

static const struct option_rule *find(const struct form *form, const char *name, bool refused) {
    const struct option_rule *option = NULL;
    for (size_t i = 0; i < form->lender_count && option == NULL; i++)
        option = find_in(form, form->lenders[i], name, refused);
    return option;
}

/* An option can come before the subcommand that it is refused with. */
static bool is_refused(const struct form *form, const char *name) {
    if (find(form, name, true) != NULL)
        return true;
    if (form->subcommands == form->rule->path_length || (form->traits & TRAIT_LEADING))
        return false;
    return find_in(form, form->rule, name, true) != NULL;
}

/* Whether some option is refused or has its value limited; with a name, one that starts so. */
static bool guards_options(const struct form *form, const char *name) {
    for (size_t i = 0; i < form->lender_count; i++) {
        for (const struct option_rule *option = form->lenders[i]->options; option != NULL;
             option = option->next) {
            if ((option->refused || option->pattern != NULL) &&
                (name == NULL || abbreviates(option, name)))
                return true;
        }
    }
    return false;
}

static bool takes_any_option(const struct form *form) {
    return (form->traits & TRAIT_ANY_OPTION) && form->subcommands == form->rule->path_length;
}

/* Leaves *option NULL for one that passes without being listed. */
static bool look_up(struct form *form, const char *name, bool whole_word,
                    const struct option_rule **option) {
    *option = find(form, name, false);
    if (is_refused(form, name) ||
        (*option == NULL && whole_word && takes_any_option(form) && guards_options(form, name))) {
        form->stage = STAGE_VALUE;
        return refuse(form->guard, "%s %s can write or run a program; leave that option out",
                      form->program, name);
    }
    if (*option == NULL && !takes_any_option(form))
        return refuse(form->guard, "%s is not known to read with %s%s; leave that option out",
                      form->program, name,
                      form->subcommands < form->rule->path_length ? " before its subcommand" : "");
    return true;
}

static void note_need(struct form *form, const char *name) {
    const char *needs = form->rule->needs;
    form->need_met |= needs != NULL && !form->unsure && shape_fits(name, needs, false);
}

static bool take_unknown(struct form *form, const struct argument *word) {
    if (!takes_any_option(form) || guards_options(form, NULL)) {
        form_refuse_unknown(form, word);
        return false;
    }
    form->unsure = true;
    return form_take_operand(form, word);
}

static bool take_value(struct form *form, const char *name, const struct option_rule *option,
                       const struct argument *value) {
    if (text_is(option->pattern, "@placeholder")) {
        form->placeholder = value->shape;
        form->after_placeholder = form->next + 1;
    } else if (!form_value_fits(form, name, value, option->pattern)) {
        return false;
    }
    form->unsure = false;
    if (value->spread == SPREAD_ONE)
        return true;
    /* It may leave the option to take the next word, or bring more words of its own. */
    const struct argument rest = {value->spread == SPREAD_WILD ? HOLE_ANY : value->shape,
                                  value->spread, value->source};
    if (form->subcommands < form->rule->path_length || form->rule->runs != NULL) {
        form_refuse_unknown(form, value);
        return false;
    }
    if (shape_may_be_option(rest.shape) ? !take_unknown(form, value)
                                        : !form_take_operand(form, &rest))
        return false;
    form->unsure = true;
    return true;
}

static bool take_next_as_value(struct form *form, const char *name,
                               const struct option_rule *option) {
    if (text_is(option->pattern, "@command"))
        return form_run_found(form);
    if (form->next + 1 == form->count)
        return true;
    const struct argument *value = &form->words[form->next + 1];
    if (form->unsure && option->pattern == NULL)
        return true; /* This may not be an option at all; so its value may be one. */
    if (form->unsure && shape_may_be_option(value->shape)) {
        form_refuse_unknown(form, value);
        return false;
    }
    form->next++;
    return take_value(form, name, option, value);
}

static bool take_whole_word(struct form *form, const struct argument *word) {
    const char *text = word->shape;
    text += (form->traits & TRAIT_SINGLE_DASH) && text[1] == '-';
    const size_t length = strcspn(text, "=" HOLES);
    if (length >= LONGEST_OPTION || (text[length] != '\0' && text[length] != '='))
        return take_unknown(form, word);
    char name[LONGEST_OPTION] = "";
    memcpy(name, text, length);
    const struct option_rule *option;
    if (!look_up(form, name, true, &option))
        return false;
    const bool attached = text[length] == '=';
    /* Go programs take a value for a switch, which must not turn off one that is needed. */
    if (option != NULL && attached && option->value == VALUE_NONE && !takes_any_option(form) &&
        (form->rule->needs != NULL || !text_among(text + length, "=true =false")))
        return refuse(form->guard, "%s %s is known to read only with no value; give it alone",
                      form->program, name);
    if (option != NULL)
        note_need(form, name);
    if (option != NULL && option->value == VALUE_REQUIRED && !attached)
        return take_next_as_value(form, name, option);
    if (option != NULL && attached)
        return take_value(form, name, option,
                          &(struct argument){text + length + 1, word->spread, word->source});
    form->unsure = option == NULL && !attached;
    return word->spread != SPREAD_WILD || take_unknown(form, word);
}

static bool take_letters(struct form *form, const struct argument *word) {
    bool unlisted = false;
    for (const char *at = word->shape + 1; *at != '\0'; at++) {
        if (strchr(HOLES, *at) != NULL)
            return take_unknown(form, word);
        const char name[] = {'-', *at, '\0'};
        const struct option_rule *option;
        if (!look_up(form, name, false, &option))
            return false;
        unlisted |= option == NULL;
        form->unsure |= unlisted;
        if (option == NULL)
            continue;
        note_need(form, name);
        if (option->value == VALUE_NONE)
            continue;
        if (at[1] == '\0' && option->value == VALUE_REQUIRED)
            return take_next_as_value(form, name, option);
        /* Were the value empty, the option would take the next word in its place. */
        const bool may_be_empty = at[1] != '\0' && at[1 + strspn(at + 1, HOLES)] == '\0' &&
                                  option->value == VALUE_REQUIRED;
        return take_value(
            form, name, option,
            &(struct argument){at + 1, may_be_empty && !word->spread ? SPREAD_SOME : word->spread,
                               word->source});
    }
    form->unsure = unlisted;
    return true;
}

bool form_take_option(struct form *form) {
    const struct argument *word = &form->words[form->next];
    if (*word->shape != '-')
        return take_unknown(form, word);
    if (text_is(word->shape, "--")) {
        /* find goes on reading options after it. */
        form->options_ended = !form->unsure && !(form->traits & TRAIT_SINGLE_DASH);
        form->unsure = false;
        return true;
    }
    if (word->shape[1] == '-' || (form->traits & TRAIT_SINGLE_DASH))
        return take_whole_word(form, word);
    return take_letters(form, word);
}
