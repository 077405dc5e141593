/* What the files of the survey share. A function that returns false has filled in the error. */
#pragma once

#include "danger/survey.h"

#define FIELD_BREAK "\3" /* Between the items of an array, and the words of one expansion. */

struct variable {
    const char *name;
    const char *value;
    const struct command *body; /* Of a function, which has no value. */
    const struct variable *older;
};

/* What a subshell cannot change for its parent. */
struct scope {
    const struct variable *variables;
    const char *folder;
};

struct call {
    const struct command *body;
    int piped_calls; /* Of itself. */
    struct call *outer;
};

struct survey {
    const struct surveyor *surveyor;
    struct arena arena;
    struct error *error;
    struct span source;
    struct scope scope;
    struct call *calls;
    const char *input;
    const char *output; /* What the last command printed. */
    bool is_filter;
    int pipelines; /* How many stand around the command. */
    int depth;
    long budget;
};

struct fields {
    const char **words; /* Ends in NULL, once it has any. */
    struct span *sources;
    size_t count;
};

#define AUTO_FIELDS AUTO(fields_release) struct fields

/* expand.c */
void fields_release(struct fields *fields);
void fields_add(struct fields *fields, const char *word, struct span source);
void fields_split(struct survey *survey, struct fields *fields, const char *text,
                  const char *separators);
bool survey_expand_text(struct survey *survey, const struct part *parts, const char **text);
bool survey_expand_words(struct survey *survey, const struct word *words, struct fields *fields);

/* scope.c */
void survey_bind(struct survey *survey, const char *name, const char *value);
bool survey_bind_word(struct survey *survey, const char *word); /* Says whether it is NAME=VALUE. */
void survey_bind_arguments(struct survey *survey, const char *const *words);
const char *survey_lookup(const struct survey *survey, const char *name); /* NULL if unknown. */
/* What the command itself has put in a file, or NULL. */
const char *survey_contents(const struct survey *survey, const char *path);
void survey_move(struct survey *survey, const char *folder);
void survey_define(struct survey *survey, const char *name, const struct command *body);
const struct command *survey_function(const struct survey *survey, const char *name); /* Or NULL. */

/* survey.c */
bool survey_spend(struct survey *survey, size_t amount);
const char *survey_format(struct survey *survey, const char *format, ...) PRINTF_LIKE(2, 3);
const char *survey_join(struct survey *survey, const char *const *words, const char *separator);
bool survey_subshell(struct survey *survey, const struct command *command);
bool survey_eval(struct survey *survey, const char *text); /* In this shell. */

/* Runs the words from a place on, if there are any. */
bool survey_fields(struct survey *survey, const struct fields *fields, size_t from,
                   bool is_wrapped);

/* wrapper.c: surveys what a step runs in its turn. */
bool survey_inside(struct survey *survey, const struct step *step);

/* output.c: what a step prints. */
const char *survey_output(struct survey *survey, const struct step *step);

/* What a find command finds, a line for each place. */
const char *survey_found(struct survey *survey, const struct step *step);
