#include "guard/form.h"

#include "base/text.h"
#include "guard/language.h"

static bool lends(const struct form *form, const struct rule *rule) {
    if (rule == form->rule)
        return form->subcommands == rule->path_length;
    if (!(rule->traits & TRAIT_SHARED) || (form->rule->traits & TRAIT_ALONE) ||
        rule->path_length > form->subcommands)
        return false;
    for (size_t i = 0; i < rule->path_length; i++) {
        if (!shape_fits(form->path[i], rule->path[i], form->traits & TRAIT_ANY_CASE))
            return false;
    }
    return true;
}

static bool gather_lenders(struct form *form) {
    form->lender_count = 0;
    form->hint = NULL;
    policy_foreach(link, form->guard->policy, form->program) {
        const struct rule *rule = link->rule;
        if (!lends(form, rule))
            continue;
        form->traits |= rule->traits;
        form->hint = form->hint != NULL ? form->hint : rule->hint;
        if ((rule->traits & TRAIT_LEADING) &&
            (rule->path_length < form->subcommands || form->subcommands == form->rule->path_length))
            continue;
        if (form->lender_count > MOST_SHARED_RULES)
            return refuse(form->guard, "the policy has more than %d rules with ... for %s",
                          MOST_SHARED_RULES, form->program);
        form->lenders[form->lender_count++] = rule;
    }
    return guard_spend(form->guard, 8);
}

void form_refuse_unknown(struct form *form, const struct argument *word) {
    const char *advice = "write the value out, or start a path with / or ./";
    if (word->source.text == xargs_input)
        advice = "end the command with --, or write the values out";
    else if (word->spread == SPREAD_WILD && shape_may_be_option(word->shape))
        advice = "write the value out, or put it in double quotes after its option or after --";
    else if (word->spread != SPREAD_ONE && !shape_may_be_option(word->shape))
        advice = "put it in double quotes, or write the value out";
    error_set(&form->guard->refusal, EX_NOPERM,
              "%.*s is not known until it runs, and could make %s write; %s", SHOWN(word->source),
              form->program, advice);
}

bool form_value_fits(struct form *form, const char *role, const struct argument *word,
                     const char *pattern) {
    struct guard *guard = form->guard;
    if (pattern == NULL)
        return true;
    const enum form_stage stage = form->stage;
    form->stage = STAGE_VALUE;
    if (!guard_spend(guard, strlen(word->shape)))
        return false;
    if (*pattern == '@') {
        form->stage = STAGE_COMMAND;
        if (!language_reads(guard, pattern, word->shape))
            return fail_within(&guard->refusal, "%s", form->program);
    } else if (!shape_fits(word->shape, pattern, form->traits & TRAIT_ANY_CASE)) {
        if (!shape_is_known(word->shape) && word->source.length > 0)
            form_refuse_unknown(form, word);
        else
            error_set(&guard->refusal, EX_NOPERM,
                      "%s is not known to read with %s \"%.60s\"; it must %sbe %.200s",
                      form->program, role, word->shape, *pattern == '!' ? "not " : "",
                      pattern + (*pattern == '!'));
        return false;
    }
    form->stage = stage;
    return true;
}

static bool take_subcommand(struct form *form, const struct argument *word) {
    if (word->spread != SPREAD_ONE || !shape_fits(word->shape, form->rule->path[form->subcommands],
                                                  form->traits & TRAIT_ANY_CASE)) {
        form->stage = STAGE_SUBCOMMAND;
        return false;
    }
    form->path[form->subcommands++] = word->shape;
    return gather_lenders(form);
}

bool form_take_operand(struct form *form, const struct argument *word) {
    const struct rule *rule = form->rule;
    if (form->subcommands < rule->path_length)
        return take_subcommand(form, word);
    const char *pattern = form->operands == 0 && rule->first != NULL ? rule->first : rule->each;
    const bool counted = rule->most_operands != ANY_NUMBER;
    if (!(form->traits & TRAIT_OPERANDS) ||
        (counted && form->operands >= (size_t)rule->most_operands)) {
        form->stage = form->operands == 0 ? STAGE_SUBCOMMAND : STAGE_OPTION;
        return refuse(form->guard, "with the operand %.*s, %s may write; leave it out",
                      SHOWN(word->source), form->program);
    }
    /* The words of a glob share its shape; those that splitting makes do not. */
    const bool uniform =
        word->spread == SPREAD_SOME && pattern == rule->each &&
        (!shape_has(word->shape, HOLE_NAMES HOLE_NUMBERS) || strlen(word->shape) == 1 ||
         (text_is(pattern, "@url") && !shape_has(word->shape, HOLE_NAMES)));
    if (word->spread != SPREAD_ONE && (counted || (pattern != NULL && !uniform))) {
        form_refuse_unknown(form, word);
        return false;
    }
    if (form->operands++ == 0)
        form->first_operand = form->next;
    form->options_ended |= (form->traits & TRAIT_ORDERED) != 0;
    return form_value_fits(form, "the operand", word, pattern);
}

static bool at_option(const struct form *form) {
    const struct argument *word = &form->words[form->next];
    if (form->options_ended || text_is(word->shape, "-"))
        return false;
    const bool ends_options = (form->traits & TRAIT_ORDERED) && word->spread == SPREAD_WILD &&
                              strchr(HOLES, *word->shape) == NULL;
    return shape_may_be_option(word->shape) || (word->spread == SPREAD_WILD && !ends_options);
}

static bool finish(struct form *form) {
    const struct rule *rule = form->rule;
    if (form->subcommands < rule->path_length) {
        form->stage = STAGE_SUBCOMMAND;
        return false;
    }
    form->stage = STAGE_NEEDS;
    if (rule->needs != NULL && !form->need_met)
        return refuse(form->guard, "%s is known to read only with %s; add that", form->program,
                      rule->needs);
    if (rule->first != NULL && form->operands == 0)
        return refuse(form->guard, "%s lacks its first operand; give one", form->program);
    const struct argument input = {.shape = form->guard->shell.input};
    if (!form_value_fits(form, "the input", &input, rule->input)) {
        form->stage = shape_is_known(input.shape) && *input.shape ? STAGE_COMMAND : STAGE_OPTION;
        return false;
    }
    return rule->runs == NULL || form_run_rest(form);
}

bool form_matches(struct form *form) {
    form->stage = STAGE_OPTION;
    if (!gather_lenders(form))
        return false;
    for (form->next = 1; form->next < form->count; form->next++) {
        const bool wraps = form->rule->runs != NULL && form->subcommands == form->rule->path_length;
        if (!guard_spend(form->guard, 2))
            return false;
        if (wraps && (text_is(form->rule->runs, "test") || !at_option(form)))
            break;
        if (at_option(form)) {
            if (!form_take_option(form))
                return false;
        } else {
            form->unsure = false;
            if (!form_take_operand(form, &form->words[form->next]))
                return false;
        }
    }
    return finish(form);
}
