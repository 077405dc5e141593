/* Simple commands: assignments, functions, and the builtins that assign. The rest are programs. */
#include "guard/judge.h"

#include "base/text.h"

static bool assign_perhaps(struct guard *guard, const char *name, const char *shape) {
    const struct binding *before = guard->shell.bindings;
    const bool allowed = variable_assign(guard, name, shape);
    variables_merge(guard, before);
    return allowed;
}

static bool judge_read(struct guard *guard, const struct argument *words, size_t count,
                       bool own_separators) {
    const char *shape = own_separators ? HOLE_ANY : shape_kind(guard->shell.input);
    size_t i = 1;
    for (; i < count && words[i].shape[0] == '-'; i++) {
        if (text_among(words[i].shape, "-d -t -n -u") && i + 1 < count &&
            words[i + 1].spread == SPREAD_ONE) {
            shape = HOLE_ANY;
            i++;
        } else if (text_among(words[i].shape, "-a -ra")) {
            shape = HOLE_ANY;
        } else if (!text_is(words[i].shape, "-r")) {
            return refuse(guard, "read %.*s cannot be followed; use read -r NAME",
                          SHOWN(words[i].source));
        }
    }
    if (i == count)
        return assign_perhaps(guard, "REPLY", shape);
    for (; i < count; i++) {
        if (!assign_perhaps(guard, words[i].shape, shape))
            return false;
    }
    return true;
}

/* Some shells split the value here like any argument, and bash evaluates one in parentheses. */
static bool judge_declaration(struct guard *guard, const struct argument *words, size_t count) {
    const bool exports = text_is(words[0].shape, "export");
    for (size_t i = 1; i < count; i++) {
        const char *text = words[i].shape, *equals = strchrnul(text, '=');
        const char *name = arena_copy(&guard->arena, text, (size_t)(equals - text));
        const char *shape = *equals != '\0' ? equals + 1 : HOLE_ANY;
        if (words[i].spread != SPREAD_ONE || (*equals != '\0' && shape_may_start(shape, "(")))
            return refuse(guard, "%s cannot be followed with %.*s; write a plain name=value",
                          words[0].shape, SHOWN(words[i].source));
        if (!variable_may_take(guard, name, shape, exports))
            return false;
        /* Outside a function, local fails. */
        variable_bind(guard, name, exports ? shape : HOLE_ANY);
    }
    return true;
}

static bool judge_assignments(struct guard *guard, const struct command *command,
                              const char *program, bool *own_separators) {
    for (const struct assignment *assignment = command->assignments; assignment != NULL;
         assignment = assignment->next) {
        const char *shape = HOLE_ANY;
        AUTO_ARGUMENTS items = {0};
        if (!(assignment->compound ? expand_words(guard, assignment->values, &items)
                                   : expand_text(guard, assignment->values->parts, &shape)))
            return false;
        if (text_is(program, "read") && text_is(assignment->name, "IFS")) {
            *own_separators |= *shape != '\0';
            continue;
        }
        /* Before a command, whether an assignment lasts depends on the command and the shell. */
        if (!variable_may_take(guard, assignment->name, shape, program != NULL) ||
            !(program != NULL ? assign_perhaps : variable_assign)(guard, assignment->name, shape))
            return false;
    }
    return true;
}

static const struct function *find_function(struct guard *guard, const char *name) {
    const struct function *function = guard->shell.functions;
    for (; function != NULL && !text_is(function->name, name); guard->steps_left--)
        function = function->older;
    return function;
}

bool judge_simple(struct guard *guard, const struct command *command) {
    AUTO_ARGUMENTS words = {0};
    bool own_separators = false;
    /* Words are expanded before redirections are made, so they read some other input. */
    const char *input = guard->shell.input;
    if (command->redirects != NULL)
        guard->shell.input = HOLE_ANY;
    const long commands = guard->commands, assignments = guard->assignments;
    if (!expand_words(guard, command->words, &words))
        return false;
    const char *program = words.count > 0 ? words.items[0].shape : NULL;
    if (!judge_assignments(guard, command, program, &own_separators))
        return false;
    /* A substitution may have taken part of the input. */
    guard->shell.input = guard->commands > commands ? input_remainder(input) : input;
    /* Shells differ on whether a redirection sees what its own command assigns. */
    if (guard->assignments > assignments && !judge_redirects(guard, command->redirects))
        return false;
    guard->commands++;
    guard->output = "";
    if (program == NULL)
        return true;
    if (text_is(program, "read"))
        return judge_read(guard, words.items, words.count, own_separators);
    if (text_among(program, "export local") && words.count > 1)
        return judge_declaration(guard, words.items, words.count);
    const struct function *function = find_function(guard, program);
    if (function == NULL)
        return judge_program(guard, words.items, words.count);
    if (function->assigns)
        variable_bind(guard, NULL, HOLE_ANY);
    guard->output = HOLE_ANY;
    return true;
}
