/* What the files of the shell parser share. */
#pragma once

#include "guard/tree.h"

enum { MOST_HEREDOCS = 8 };

struct heredoc {
    struct word *body;
    const char *delimiter;
    bool quoted;
    bool strips_tabs;
};

struct parser {
    const char *at;
    struct arena *arena;
    struct error *error;
    int depth;
    bool is_bash; /* Only bash will read it, so what sh would make of it does not matter. */
    struct heredoc pending[MOST_HEREDOCS]; /* Their bodies start after the next newline. */
    size_t pending_count;
    size_t pending_outside; /* How many of those belong to a command around this substitution. */
    bool in_substitution;
    bool may_abandon_line; /* When an expansion fails, bash drops the line and runs the next. */
    bool has_function;
    int retreats;      /* How many times (( has turned out not to start arithmetic. */
    size_t ampersands; /* How many times &> has been met. */
};

/* Where parts stand, which says what ends them and which quotes count. */
enum context { IN_WORD, IN_REGEX, IN_QUOTES, IN_HEREDOC, IN_BRACES, IN_QUOTED_BRACES, IN_SUM };

#define parser_new(parser, type) ((type *)arena_take((parser)->arena, sizeof(type)))
#define parser_fail(parser, ...) fail((parser)->error, EX_DATAERR, __VA_ARGS__)

/* parse_token.c */
void parser_complain(struct parser *parser, const char *expected);
#define parser_expected(parser, expected) (parser_complain(parser, expected), false)
/* Nested, second attempts would take exponential time; past the limit, (( is two subshells. */
enum { MOST_RETREATS = 32 };
void parser_retreat(struct parser *parser, const struct parser *before);
bool parser_descend(struct parser *parser); /* The caller lowers depth again. */
bool parser_at_word(const struct parser *parser);
bool parser_at_keyword(const struct parser *parser, const char *keyword);
bool parser_take(struct parser *parser, const char *text);
bool parser_take_keyword(struct parser *parser, const char *keyword);
bool parser_join_lines(struct parser *parser); /* At a backslash and a newline. */
bool parser_skip_blanks(struct parser *parser);
bool parser_skip_lines(struct parser *parser);

/* parse_word.c */
bool parse_parts(struct parser *parser, enum context context, struct part **parts);
bool parse_word(struct parser *parser, enum context context, struct word **word);

/* parse_dollar.c: each fills in a part, from the $, the backquote, or after the parenthesis. */
bool parse_dollar(struct parser *parser, enum context context, struct part *part);
bool parse_backquotes(struct parser *parser, struct part *part);
bool parse_substitution(struct parser *parser, struct part *part);

/* parse_redirect.c */
bool parser_at_redirect(const struct parser *parser);
bool parse_redirect(struct parser *parser, struct redirect **redirect);
bool parse_heredoc_bodies(struct parser *parser);

/* parse_command.c */
struct command *command_new(struct parser *parser, enum command_type type,
                            struct command *children);
bool parse_list(struct parser *parser, struct command **list);
bool parse_script(struct parser *parser, struct command **script);

/* parse_compound.c: leaves *command alone if no compound command starts here. */
bool parse_compound(struct parser *parser, struct command **command);
