/* Finds a rule under which a program reads, or else the most useful thing to say. */
#include "guard/form.h"

#include "base/text.h"

enum { MOST_WRAPPERS = 8 * TREE_DEPTH_LIMIT, SUGGESTION_LENGTH = 120 };

static const char *name_in_policy(const struct guard *guard, const char *path) {
    const char *slash = strrchr(path, '/');
    if (slash == NULL || policy_next(guard->policy, path, NULL) != NULL)
        return path;
    AUTO_FREE char *folder = xstrndup(path, (size_t)(slash - path));
    policy_foreach(link, guard->policy, "@folders") {
        if (shape_fits(folder, link->rule->each, false))
            return slash + 1;
    }
    return path;
}

/* Options may stand anywhere between, and we do not know their values from subcommands. */
static bool may_name(const struct rule *rule, const struct argument *words, size_t count) {
    size_t met = 0;
    for (size_t i = 1; i < count && met < rule->path_length; i++) {
        if (words[i].spread == SPREAD_WILD)
            return true;
        while (met < rule->path_length && shape_may_fit(words[i].shape, rule->path[met], true)) {
            met++;
            if (words[i].spread == SPREAD_ONE)
                break;
        }
    }
    return met == rule->path_length;
}

static const char *printed_operands(const struct form *form) {
    if (form->operands == 0)
        return "\n";
    AUTO_BUFFER text = {0};
    for (size_t i = form->first_operand; i < form->count; i++) {
        const struct argument *word = &form->words[i];
        /* The echo of sh expands backslashes. */
        if (word->spread == SPREAD_WILD || shape_has(word->shape, "\\"))
            return HOLE_ANY;
        buffer_printf(&text, "%s%c", word->shape, i + 1 < form->count ? ' ' : '\n');
    }
    return guard_keep(form->guard, &text);
}

static const char *printed(const struct form *form, const char *input) {
    static const char *const holes[][2] = {{"numbers", HOLE_NUMBERS},
                                           {"names", HOLE_NAMES},
                                           {"rows", HOLE_ROWS},
                                           {"outside", HOLE_OUTSIDE},
                                           {"nothing", ""}};
    const char *prints = form->rule->prints;
    for (size_t i = 0; i < COUNT(holes); i++) {
        if (text_is(prints, holes[i][0]))
            return holes[i][1];
    }
    if (text_is(prints, "operands"))
        return printed_operands(form);
    if (prints == NULL || *input == '\0')
        return form->rule->runs != NULL ? form->guard->output : HOLE_ANY;
    if (text_is(input, HOLE_ROWS))
        return text_is(prints, "column") ? HOLE_NAMES : HOLE_ROWS;
    return shape_kind(input);
}

/* In the order written, since a policy starts with what is most used. */
static void suggest(const struct form *form, struct buffer *choices) {
    AUTO_LIST patterns = {0};
    policy_foreach(link, form->guard->policy, form->program) {
        const struct rule *rule = link->rule;
        bool fits =
            rule->path_length > form->subcommands && !(rule->traits & (TRAIT_SHARED | TRAIT_NEVER));
        for (size_t i = 0; fits && i < form->subcommands; i++)
            fits = shape_fits(form->path[i], rule->path[i], true);
        if (fits)
            list_add(&patterns, rule->path[form->subcommands]);
    }
    AUTO_LIST words = {0};
    for (size_t i = patterns.count; i > 0; i--)
        list_split(&words, patterns.items[i - 1], "|");
    for (size_t i = 0; i < words.count && choices->length < SUGGESTION_LENGTH; i++) {
        AUTO_FREE char *choice = xformat(" %s,", words.items[i]);
        if (strlen(choice) > 3 && choice[1] != '!' && !strstr(buffer_text(choices), choice))
            buffer_add_text(choices, choice);
    }
}

static void explain_subcommand(const struct form *form) {
    AUTO_BUFFER typed = {0};
    AUTO_BUFFER choices = {0};
    suggest(form, &choices);
    buffer_add_text(&typed, form->program);
    for (size_t i = 0; i < form->subcommands; i++)
        buffer_printf(&typed, " %.60s", form->path[i]);
    if (form->next < form->count)
        buffer_printf(&typed, " %.*s", SHOWN(form->words[form->next].source));
    if (choices.length > 0)
        error_set(&form->guard->refusal, EX_NOPERM, "\"%s\" is not a known read; there, try%.*s",
                  typed.data, (int)choices.length - 1, choices.data);
    else
        error_set(
            &form->guard->refusal, EX_NOPERM,
            "\"%s\" is not a known read; to change something, propose it as a step for a person",
            typed.data);
}

static bool got_further(const struct form *form, const struct form *best) {
    if (best->rule == NULL || form->subcommands != best->subcommands)
        return best->rule == NULL || form->subcommands > best->subcommands;
    /* A rule that says what is printed is a narrow case of another, which says more of use. */
    if ((form->rule->prints == NULL) != (best->rule->prints == NULL))
        return form->rule->prints == NULL;
    return form->stage != best->stage ? form->stage > best->stage : form->next >= best->next;
}

static bool refuse_program(struct guard *guard, const char *program) {
    policy_foreach(link, guard->policy, program) {
        if (link->rule->hint != NULL && link->rule->path_length == 0)
            return refuse(guard, "%s %s", program, link->rule->hint);
    }
    if (strchr(program, '/') != NULL)
        return refuse(guard,
                      "%.100s is not in a system folder, and could be anything; "
                      "call a program by its name, or read this one with cat",
                      program);
    return refuse(guard,
                  "%.60s is not known to be a read; look with tools such as cat, grep, ls, ps, "
                  "ss or journalctl, or propose it as a step for a person",
                  program);
}

static bool try_rules(struct guard *guard, const char *program, const struct argument *words,
                      size_t count) {
    const char *input = guard->shell.input;
    struct form best = {0};
    struct error refusal;
    policy_foreach(link, guard->policy, program) {
        if (link->rule->traits & (TRAIT_SHARED | TRAIT_NEVER))
            continue;
        struct form form = {guard, program, link->rule, words, .count = count};
        guard->shell.input = input;
        if (form_matches(&form)) {
            guard->output = printed(&form, input);
            return true;
        }
        if (!guard_spend(guard, 0))
            return false;
        if (got_further(&form, &best)) {
            best = form;
            refusal = guard->refusal;
        }
    }
    if (best.rule == NULL)
        return refuse_program(guard, program);
    if (best.stage == STAGE_SUBCOMMAND)
        explain_subcommand(&best);
    else
        guard->refusal = refusal;
    if (best.hint != NULL && best.stage != STAGE_COMMAND) {
        refusal = guard->refusal;
        return refuse(guard, "%.700s (%s %s)", refusal.message, program, best.hint);
    }
    return false;
}

/* The caller frees the result. A rule is offered only for a script, which its owner can vouch for.
 */
static char *remedy_for_work(const struct guard *guard, const char *program) {
    if (strstr(guard->refusal.message, "is not known until it runs") != NULL)
        return xstrdup("write out each value, or put it in double quotes");
    if (text_among(program, "sudo su doas runuser pkexec kill pkill killall"))
        return xstrdup("commands cannot gain privileges or signal a process: ask the service "
                       "manager, or leave it to a signed fix");
    if (strchr(program, '/') == NULL || policy_next(guard->policy, program, NULL) != NULL)
        return xstrdup("a person can run it, or add a rule to this node's policy");
    return *program == '/'
               ? xformat(
                     "a person can allow it with the line \"%.200s: any\" in this node's policy",
                     program)
               : xstrdup("call it by its full path, which this node's policy can allow");
}

/* Advice on how to read would mislead here. Within wrappers, the innermost command is blamed. */
static void explain_for_work(struct guard *guard, const char *program, const struct argument *words,
                             size_t count) {
    static const char verdict[] = "is destructive, or is not known to be safe in this form";
    if (strstr(guard->refusal.message, verdict) != NULL)
        return;
    AUTO_BUFFER typed = {0};
    AUTO_FREE char *remedy = remedy_for_work(guard, program);
    for (size_t i = 0; i < count && typed.length < SUGGESTION_LENGTH; i++)
        buffer_printf(&typed, "%s%.*s", i > 0 ? " " : "", SHOWN(words[i].source));
    error_set(&guard->refusal, EX_NOPERM, "\"%s\" %s; %s", typed.data, verdict, remedy);
}

bool judge_program(struct guard *guard, const struct argument *words, size_t count) {
    if (!shape_is_known(words->shape) || words->spread != SPREAD_ONE)
        return refuse(guard, "the program %.*s is not known until it runs; write its name out",
                      SHOWN(words->source));
    const char *program = name_in_policy(guard, words->shape);
    if (*program == '$' || *program == '@')
        return refuse(guard, "%.60s is not a program; write a program's name", program);
    policy_foreach(link, guard->policy, program) {
        const struct rule *rule = link->rule;
        if ((rule->traits & TRAIT_NEVER) && may_name(rule, words, count))
            return refuse(guard, "the policy forbids this use of %s; %s", program,
                          rule->hint != NULL ? rule->hint : "find the answer another way");
    }
    if (guard->depth >= MOST_WRAPPERS)
        return refuse(guard, "nested too deeply; run it in smaller pieces");
    guard->depth += 8;
    const bool allowed = try_rules(guard, program, words, count);
    guard->depth -= 8;
    if (!allowed && guard->policy->for_work)
        explain_for_work(guard, program, words, count);
    return allowed;
}
