/*
 * Shell text as a tree. The grammar is bash's, less the forms that a plain sh would cut into other
 * commands and those that no one needs for reading; so one tree stands for both shells.
 */
#pragma once

#include "guard/arena.h"

#include <stdint.h>

enum { TREE_DEPTH_LIMIT = 48 };

/* A stretch of the source, with no NUL after it. */
struct span {
    const char *text;
    size_t length;
};

enum part_type {
    PART_TEXT,
    PART_ESCAPES,    /* $'text' */
    PART_VARIABLE,   /* $text or ${text} */
    PART_DEFAULT,    /* ${text:-inner} */
    PART_TRIMMED,    /* ${text#inner} and ${text%inner} */
    PART_EDITED,     /* Any other ${text...inner}, and an item of an array. */
    PART_LIST,       /* $@ and ${text[@]}: several words even in quotes. */
    PART_LENGTH,     /* ${#text} */
    PART_ARITHMETIC, /* $((inner)) */
    PART_OUTPUT,     /* $(body) and `body` */
    PART_PROCESS,    /* <(body) and >(body) */
};

struct part {
    enum part_type type;
    bool quoted;
    struct span span;
    struct part *inner;
    struct command *body;
    struct part *next;
};

struct word {
    struct span source;
    struct part *parts;
    struct word *next;
};

struct assignment {
    const char *name;
    struct word *values; /* One, unless it is an array. */
    bool compound;       /* name=(...) or name+=... */
    struct assignment *next;
};

enum redirect_type { REDIRECT_READ, REDIRECT_WRITE, REDIRECT_COPY, REDIRECT_TEXT };

struct redirect {
    enum redirect_type type;
    int descriptor;
    struct word *target; /* Of REDIRECT_TEXT, the here-document or here-string. */
    struct redirect *next;
};

enum command_type {
    COMMAND_SIMPLE,     /* assignments and words */
    COMMAND_SEQUENCE,   /* children, each run in turn in this shell */
    COMMAND_BRANCH,     /* The same, but what they assign may not last, or never happen. */
    COMMAND_PIPELINE,   /* children */
    COMMAND_WHILE,      /* children, again and again */
    COMMAND_FOR,        /* name, words and children */
    COMMAND_CASE,       /* words (subject and patterns) and children */
    COMMAND_TEST,       /* [[ words ]] */
    COMMAND_ARITHMETIC, /* one word */
    COMMAND_FUNCTION,   /* name and one child */
};

struct command {
    enum command_type type;
    const char *name;
    struct assignment *assignments;
    struct word *words;
    struct redirect *redirects;
    struct command *children;
    struct command *next;
    bool is_subshell; /* A branch in parentheses. */
};

/* The tree lives in the arena. An error says what to write instead. */
bool tree_parse_shell(const char *text, struct arena *arena, struct command **tree,
                      struct error *error);

/*
 * Takes all that bash does, for callers that look for what is run rather than prove that nothing
 * is. *source is the copy of text into which the words outside backquotes and here-documents point.
 */
bool tree_parse_bash(const char *text, struct arena *arena, struct command **tree,
                     const char **source, struct error *error);

bool span_is(struct span span, const char *text);

/* How many characters at the start of text make a variable's name. */
size_t name_length(const char *text);
