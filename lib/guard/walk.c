/* Follows every path through the tree: any branch may be taken, and any loop may go round again. */
#include "guard/judge.h"

#include "base/text.h"

enum { MOST_NESTING = 8 * TREE_DEPTH_LIMIT, MOST_UNROLLED = 16 };

const char *input_remainder(const char *input) {
    return *input == '\0' || text_is(input, HOLE_NAMES) || text_is(input, HOLE_NUMBERS) ? input
                                                                                        : HOLE_ANY;
}

bool judge_branch(struct guard *guard, const struct command *command, const char *input) {
    const struct shell_state before = guard->shell;
    guard->shell.branches++;
    guard->shell.input = input;
    const bool allowed = judge_command(guard, command);
    guard->shell.branches = before.branches;
    guard->shell.input = before.input;
    variables_merge(guard, before.bindings);
    return allowed;
}

static bool judge_children(struct guard *guard, const struct command *command) {
    const char *output = "";
    for (const struct command *child = command->children; child != NULL; child = child->next) {
        if (!judge_command(guard, child))
            return false;
        if (*output == '\0')
            output = guard->output;
        else if (*guard->output != '\0')
            output = shape_is_numeric(output) && shape_is_numeric(guard->output) ? HOLE_NUMBERS
                                                                                 : HOLE_ANY;
    }
    /* Known text would not be printed if its command did not run. */
    const bool certain = command->type == COMMAND_SEQUENCE && command->children != NULL &&
                         command->children->next == NULL;
    guard->output = certain || *output == '\0' ? output : shape_kind(output);
    return true;
}

static bool judge_pipeline(struct guard *guard, const struct command *command) {
    guard->output = guard->shell.input;
    for (const struct command *stage = command->children; stage != NULL; stage = stage->next) {
        if (!judge_branch(guard, stage, guard->output))
            return false;
    }
    return true;
}

/* Once for each value, and again until the variables are as wide as they will get. */
static bool judge_loop(struct guard *guard, const struct command *loop,
                       const struct argument *values, size_t count) {
    for (bool widened = true; widened;) {
        widened = false;
        for (size_t i = 0; i < count; i++) {
            const struct binding *before = guard->shell.bindings;
            if ((values != NULL && !variable_assign(guard, loop->name, values[i].shape)) ||
                !judge_children(guard, loop))
                return false;
            widened |= variables_merge(guard, before);
        }
    }
    guard->output = HOLE_ANY;
    return true;
}

static bool judge_while(struct guard *guard, const struct command *command) {
    return judge_loop(guard, command, NULL, 1);
}

static bool judge_for(struct guard *guard, const struct command *command) {
    AUTO_ARGUMENTS values = {0};
    if (!expand_words(guard, command->words, &values))
        return false;
    if (values.count == 0)
        arguments_add(&values, (struct argument){.shape = ""});
    for (size_t i = 0; i < values.count; i++) {
        struct argument *value = &values.items[i];
        if (value->spread == SPREAD_WILD)
            value->shape = HOLE_ANY;
        else if (value->spread == SPREAD_SOME && !shape_has(value->shape, HOLES_WILD) &&
                 strlen(value->shape) > 1)
            value->shape = shape_kind(value->shape); /* Splitting may part it from its start. */
    }
    const struct part *part = values.count == 1 && command->words ? command->words->parts : NULL;
    if (part != NULL && part->type != PART_TEXT && !part->quoted && part->next == NULL &&
        command->words->next == NULL && text_is(values.items[0].shape, HOLE_NAMES))
        values.items[0].shape = HOLE_NAME; /* Splitting has made single words of them. */
    for (; values.count > MOST_UNROLLED; values.count--) {
        AUTO_BUFFER joined = {0};
        struct argument *last = &values.items[values.count - 1];
        shape_join(&joined, last[-1].shape, last->shape);
        last[-1].shape = guard_keep(guard, &joined);
    }
    return judge_loop(guard, command, values.items, values.count);
}

static bool judge_case(struct guard *guard, const struct command *command) {
    /* A pattern is expanded after the branches above it, which ;;& lets run first. */
    for (int pass = 0; pass < 2; pass++) {
        for (const struct word *word = command->words; word != NULL; word = word->next) {
            const char *shape;
            if (!expand_text(guard, word->parts, &shape))
                return false;
        }
        if (pass == 0 && !judge_children(guard, command))
            return false;
    }
    guard->output = HOLE_ANY;
    return true;
}

static bool judge_test(struct guard *guard, const struct command *command) {
    const bool allowed = judge_double_brackets(guard, command->words);
    guard->output = "";
    return allowed;
}

static bool judge_sum(struct guard *guard, const struct command *command) {
    const char *expression;
    const bool allowed = expand_text(guard, command->words->parts, &expression) &&
                         judge_loop_header(guard, expression);
    guard->output = "";
    return allowed;
}

/*
 * The body is judged once, knowing nothing, and before its name can be called: so no function
 * reaches itself. One that may not get defined would leave its name to a program, and is not noted.
 */
static bool judge_function(struct guard *guard, const struct command *command) {
    bool taken = policy_next(guard->policy, command->name, NULL) != NULL;
    for (const struct function *other = guard->shell.functions; other != NULL;
         other = other->older, guard->steps_left--)
        taken |= text_is(other->name, command->name);
    if (taken || command->redirects != NULL)
        return refuse(guard, "give the function %s a name of its own, and no redirection",
                      command->name);
    const struct shell_state before = guard->shell;
    variable_bind(guard, NULL, HOLE_ANY);
    const long assignments = guard->assignments;
    if (!judge_branch(guard, command->children, HOLE_ANY))
        return false;
    struct function *function = arena_take(&guard->arena, sizeof *function);
    *function =
        (struct function){command->name, guard->assignments > assignments, before.functions};
    guard->shell = before;
    if (before.branches == 0)
        guard->shell.functions = function;
    guard->output = "";
    return true;
}

static const struct {
    bool (*judge)(struct guard *guard, const struct command *command);
    bool uncertain;
} judges[] = {
    [COMMAND_SIMPLE] = {judge_simple, false},  [COMMAND_SEQUENCE] = {judge_children, false},
    [COMMAND_BRANCH] = {judge_children, true}, [COMMAND_PIPELINE] = {judge_pipeline, false},
    [COMMAND_WHILE] = {judge_while, true},     [COMMAND_FOR] = {judge_for, true},
    [COMMAND_CASE] = {judge_case, true},       [COMMAND_TEST] = {judge_test, true},
    [COMMAND_ARITHMETIC] = {judge_sum, false}, [COMMAND_FUNCTION] = {judge_function, false},
};

bool judge_command(struct guard *guard, const struct command *command) {
    if (!guard_spend(guard, 16))
        return false;
    if (guard->depth >= MOST_NESTING)
        return refuse(guard, "nested too deeply; run it in smaller pieces");
    /* A command whose redirection fails does not run. */
    const bool uncertain = judges[command->type].uncertain || command->redirects != NULL;
    const struct shell_state before = guard->shell;
    guard->depth++;
    guard->shell.branches += uncertain;
    bool allowed = judge_redirects(guard, command->redirects);
    if (command->type != COMMAND_SIMPLE)
        guard->shell.input = input_remainder(guard->shell.input);
    allowed = allowed && judges[command->type].judge(guard, command);
    guard->depth--;
    guard->shell.branches = before.branches;
    guard->shell.input = before.input;
    if (uncertain)
        variables_merge(guard, before.bindings);
    if (allowed && redirects_mix_output(command->redirects))
        guard->output = HOLE_ANY;
    else if (allowed && command->redirects != NULL && shape_is_known(guard->output) &&
             *guard->output != '\0')
        guard->output = shape_kind(guard->output);
    return allowed;
}
