#include "guard/judge.h"

#include "base/text.h"

enum { STEP_LIMIT = 4 * 1000 * 1000 };

bool guard_spend(struct guard *guard, size_t steps) {
    guard->steps_left -= (long)steps;
    return guard->steps_left >= 0 ||
           refuse(guard, "too intricate to follow; run it in smaller pieces");
}

const char *guard_keep(struct guard *guard, const struct buffer *shape) {
    guard->steps_left -= (long)shape->length;
    return arena_copy(&guard->arena, buffer_text(shape), shape->length);
}

/* A new shell has none of our functions, and only those variables that were exported. */
bool judge_script(struct guard *guard, const char *text) {
    struct command *tree = NULL;
    if (!guard_spend(guard, 16 * strlen(text)) ||
        !tree_parse_shell(text, &guard->arena, &tree, &guard->refusal))
        return false;
    const struct shell_state outer = guard->shell;
    guard->shell = (struct shell_state){.input = input_remainder(outer.input)};
    if (guard->depth > 0)
        variable_bind(guard, NULL, HOLE_ANY);
    bool allowed = judge_command(guard, tree);
    if (allowed && guard->saw_escapes && !guard->plain_sh) {
        guard->plain_sh = true;
        guard->shell = outer;
        allowed = judge_script(guard, text) ||
                  fail_within(&guard->refusal, "under sh, which does not know $'...'");
        guard->plain_sh = false;
    }
    guard->shell = outer;
    return allowed;
}

static bool judge_text(struct guard *guard, const char *command) {
    if (strnlen(command, GUARD_COMMAND_LIMIT + 1) > GUARD_COMMAND_LIMIT)
        return refuse(guard, "longer than the limit of 64 KiB; run it in smaller pieces");
    if (command[strspn(command, " \t\n")] == '\0')
        return refuse(guard, "the command is empty; give one");
    /* bash uses two of these as marks of its own, and has often mishandled them. */
    for (const char *at = command; *at != '\0'; at++) {
        if (((unsigned char)*at < '\t') || *at == '\x7f')
            return refuse(guard, "holds a control character; write it as $'\\x%02x'", *at);
    }
    return judge_script(guard, command) && guard_spend(guard, 0);
}

bool guard_allows(const struct policy *policy, const char *command, struct buffer *reason) {
    struct guard guard = {.policy = policy, .steps_left = STEP_LIMIT, .shell.input = ""};
    const bool allowed = judge_text(&guard, command);
    for (char *hole = guard.refusal.message; (hole = strpbrk(hole, HOLES)) != NULL;)
        *hole = '*';
    buffer_clear(reason);
    const char *praise = policy->for_work ? "only reads, or makes a routine change" : "only reads";
    text_add_visible(reason, allowed ? praise : guard.refusal.message);
    arena_release(&guard.arena);
    return allowed;
}
