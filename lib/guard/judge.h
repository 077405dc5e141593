/*
 * What the files of the guard's judge share. It walks the tree as a shell would, with shapes (see
 * shape.h) in place of values. Every function that returns false has left the reason in refusal.
 */
#pragma once

#include "guard/policy.h"
#include "guard/shape.h"
#include "guard/tree.h"

enum spread {
    SPREAD_ONE,
    SPREAD_SOME, /* Any number of words; only if its shape may be an option may the others be. */
    SPREAD_WILD, /* Any number of words, of which those after the first could be anything. */
};

struct argument {
    const char *shape;
    enum spread spread;
    struct span source;
};

struct arguments {
    struct argument *items;
    size_t count;
    size_t capacity;
};

#define AUTO_ARGUMENTS AUTO(arguments_release) struct arguments

struct binding {
    const char *name; /* NULL makes every older binding unknown. */
    const char *shape;
    const struct binding *older;
};

struct function {
    const char *name;
    bool assigns;
    const struct function *older;
};

/* The shell whose commands are being judged. */
struct shell_state {
    const struct binding *bindings;
    const struct function *functions;
    int branches; /* How many stand around the command. */
    const char *input;
};

struct guard {
    const struct policy *policy;
    struct arena arena;
    struct error refusal;
    long steps_left;
    long assignments, commands; /* How many have been met so far. */
    int depth;
    bool plain_sh; /* $'...' is a dollar sign and a quotation. */
    bool saw_escapes;
    bool spliced; /* A number in the embedded text stands for what may be several lines. */
    struct shell_state shell;
    const char *output; /* The shape of what the last command judged prints. */
};

#define refuse(guard, ...) fail(&(guard)->refusal, EX_NOPERM, __VA_ARGS__)

/* For "%.*s": a word as it was written, cut short. */
#define SHOWN(span) ((span).length < 60 ? (int)(span).length : 60), (span).text

/* guard.c: loops and wrappers are judged more than once, so all work is drawn from one budget. */
bool guard_spend(struct guard *guard, size_t steps);
const char *guard_keep(struct guard *guard, const struct buffer *shape);
bool judge_script(struct guard *guard, const char *text);

/* walk.c */
bool judge_command(struct guard *guard, const struct command *command);
bool judge_branch(struct guard *guard, const struct command *command, const char *input);

/* What is known of the input once some other command may have taken part of it. */
const char *input_remainder(const char *input);

/* redirect.c: leaves the command's input in guard->shell. */
bool judge_redirects(struct guard *guard, const struct redirect *redirects);
bool redirects_mix_output(const struct redirect *redirects);

/* expand.c: to one shape, as in an assignment; or to arguments, split and globbed. */
bool expand_text(struct guard *guard, const struct part *parts, const char **shape);
bool expand_part(struct guard *guard, const struct part *part, struct buffer *shape);

/* fields.c */
bool expand_words(struct guard *guard, const struct word *words, struct arguments *arguments);
void arguments_add(struct arguments *arguments, struct argument argument);
void arguments_release(struct arguments *arguments);

/* variable.c */
const char *variable_shape(struct guard *guard, struct span name);
bool variable_may_take(struct guard *guard, const char *name, const char *shape, bool exported);
bool variable_assign(struct guard *guard, const char *name, const char *shape);
void variable_bind(struct guard *guard, const char *name, const char *shape);

/* Makes what was bound since before merely possible. Says whether that widened any variable. */
bool variables_merge(struct guard *guard, const struct binding *before);

/* arithmetic.c */
bool judge_arithmetic(struct guard *guard, const char *expression);
bool judge_loop_header(struct guard *guard, const char *expressions); /* Of "for ((...))". */
bool judge_double_brackets(struct guard *guard, const struct word *words);

/* simple.c */
bool judge_simple(struct guard *guard, const struct command *command);

/* program.c: words[0] is the program, and count is at least 1. */
bool judge_program(struct guard *guard, const struct argument *words, size_t count);
