/* Programs that run a command. The command is judged as if it stood alone. */
#include "guard/form.h"

#include "base/text.h"

const char xargs_input[] = "what xargs reads";

static const char *replace(struct guard *guard, const char *shape, const char *placeholder,
                           const char *value) {
    AUTO_BUFFER result = {0};
    for (const char *found; (found = strstr(shape, placeholder)) != NULL;
         shape = found + strlen(placeholder)) {
        buffer_add(&result, shape, (size_t)(found - shape));
        buffer_add_text(&result, value);
    }
    buffer_add_text(&result, shape);
    return guard_keep(guard, &result);
}

static bool run_command(struct form *form, const struct argument *words, size_t count) {
    form->guard->output = HOLE_ANY;
    return count == 0 || judge_program(form->guard, words, count);
}

static bool run_line(struct form *form, const struct argument *words, size_t count) {
    AUTO_BUFFER line = {0};
    for (size_t i = 0; i < count; i++) {
        if (!shape_is_known(words[i].shape)) {
            form_refuse_unknown(form, &words[i]);
            return false;
        }
        buffer_printf(&line, "%s ", words[i].shape);
    }
    if (count == 0)
        return refuse(form->guard, "%s would take its commands from its input; give it one",
                      form->program);
    buffer_cut(&line, line.length - 1);
    const bool allowed = judge_script(form->guard, line.data);
    form->guard->output = HOLE_ANY;
    return allowed;
}

static bool run_env(struct form *form, const struct argument *words, size_t count) {
    for (; count > 0 && words->spread == SPREAD_ONE; words++, count--) {
        const char *equals = strchr(words->shape, '=');
        if (equals == NULL)
            break;
        AUTO_FREE char *name = xstrndup(words->shape, (size_t)(equals - words->shape));
        if (!variable_may_take(form->guard, name, equals + 1, true))
            return false;
    }
    return run_command(form, words, count);
}

static bool run_with_input(struct form *form, const struct argument *words, size_t count,
                           const char *placeholder, const char *kind) {
    struct argument added = {kind, *kind == *HOLE_ANY ? SPREAD_WILD : SPREAD_SOME,
                             (struct span){xargs_input, sizeof xargs_input - 1}};
    AUTO_ARGUMENTS command = {0};
    for (size_t i = 0; i < count; i++) {
        struct argument word = words[i];
        if (placeholder != NULL && !shape_is_known(word.shape) && !text_is(placeholder, "{}"))
            word.shape = HOLE_ANY; /* The hole itself could hold the placeholder. */
        else if (placeholder != NULL)
            word.shape = replace(form->guard, word.shape, placeholder, kind);
        /* Some versions of xargs leave the program's name as it is. */
        if (i == 0 && !text_is(word.shape, words[0].shape))
            word.shape = HOLE_ANY;
        arguments_add(&command, word);
    }
    if (placeholder == NULL)
        arguments_add(&command, added);
    return run_command(form, command.items, command.count);
}

static bool run_xargs(struct form *form, const struct argument *words, size_t count) {
    struct guard *guard = form->guard;
    const char *kind = *guard->shell.input != '\0' ? shape_kind(guard->shell.input) : HOLE_ANY;
    const char *placeholder = form->placeholder;
    if (placeholder != NULL && (*placeholder == '\0' || !shape_is_known(placeholder)))
        return refuse(guard, "the placeholder of xargs is not known; write -I{}");
    guard->shell.input = HOLE_ANY;
    /* An option after -I can cancel it. */
    const bool appends = placeholder == NULL || form->after_placeholder != form->next;
    const bool allowed =
        count == 0 || ((!appends || run_with_input(form, words, count, NULL, kind)) &&
                       (!placeholder || run_with_input(form, words, count, placeholder, kind)));
    guard->output = count == 0 ? kind : HOLE_ANY;
    return allowed;
}

/* In bash, "test -v 'a[$(command)]'" runs the command. */
static bool run_test(struct form *form, const struct argument *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const bool may_ask =
            shape_may_be_option(words[i].shape) && shape_may_fit(words[i].shape, "-v|-R", false);
        const bool subscript = i + 1 < count && (shape_has(words[i + 1].shape, "[" HOLES_WILD) ||
                                                 words[i + 1].spread != SPREAD_ONE);
        if (words[i].spread == SPREAD_WILD ||
            (may_ask && (subscript || words[i].spread != SPREAD_ONE)))
            return refuse(form->guard,
                          "%.*s could make a test run code in bash; put it in double quotes",
                          SHOWN(words[i].source));
    }
    form->guard->output = "";
    return true;
}

static const struct {
    const char *name;
    bool (*run)(struct form *form, const struct argument *words, size_t count);
} runners[] = {{"command", run_command},
               {"line", run_line},
               {"env", run_env},
               {"xargs", run_xargs},
               {"test", run_test}};

bool form_run_rest(struct form *form) {
    size_t i = 0;
    while (i + 1 < COUNT(runners) && !text_is(runners[i].name, form->rule->runs))
        i++;
    form->stage = STAGE_COMMAND;
    return runners[i].run(form, form->words + form->next, form->count - form->next);
}

/* As after find's -exec: up to ";" or "{} +", where {} is a path that starts with no dash. */
bool form_run_found(struct form *form) {
    AUTO_ARGUMENTS command = {0};
    form->stage = STAGE_COMMAND;
    if (form->unsure)
        return refuse(form->guard, "a word before -exec may vanish; put it in double quotes");
    while (++form->next < form->count) {
        struct argument word = form->words[form->next];
        const bool batch = text_is(word.shape, "+") && command.count > 0 &&
                           text_is(form->words[form->next - 1].shape, "{}");
        if (batch)
            command.items[command.count - 1].spread = SPREAD_SOME;
        if (batch || text_is(word.shape, ";")) {
            form->guard->shell.input = input_remainder(form->guard->shell.input);
            if (!run_command(form, command.items, command.count))
                return false;
            form->stage = STAGE_OPTION;
            return true;
        }
        /* It could end the command early, and leave the rest to find. */
        const bool may_end = word.shape[strspn(word.shape, HOLES ";+")] == '\0' &&
                             shape_has(word.shape, HOLES_WILD ";+");
        if (may_end || word.spread == SPREAD_WILD) {
            form_refuse_unknown(form, &word);
            return false;
        }
        word.shape = replace(form->guard, word.shape, "{}", "./" HOLE_ANY);
        arguments_add(&command, word);
    }
    return refuse(form->guard, "the command of -exec has no end; add \\; or {} +");
}
