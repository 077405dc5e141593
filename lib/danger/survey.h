/*
 * Finds what a shell command would run and write, as far as its text tells: through lists, loops,
 * functions, variables, substitutions and wrappers. Where the guard proves that a command only
 * reads, this only looks, and what it cannot know it leaves as a hole (see guard/shape.h):
 *   HOLE_ANY      anything, or nothing
 *   HOLE_NAME     something
 *   HOLE_OUTSIDE  text that was downloaded or decoded
 */
#pragma once

#include "guard/shape.h"
#include "guard/tree.h"

struct survey;

/* One run of a program. A wrapper is a step, and then so is what it wraps. */
struct step {
    const char *program;        /* The first word, less its folder. */
    const char *const *words;   /* Expanded, and ending in NULL. */
    const struct span *sources; /* Where each was written; see survey_offset. */
    size_t count;
    const char *input; /* What it is given on stdin. */
    bool is_filter;    /* Another command, or a file, takes its output. */
};

/* A callback that returns false ends the survey, and has left the reason in error. */
struct surveyor {
    bool (*run)(struct survey *survey, const struct step *step, struct error *error);
    bool (*write)(struct survey *survey, const char *path, struct error *error); /* May be NULL. */
    void *context;
    const char *folder;
    const char *root; /* Of the repository. */
};

/* Also fails, with EX_DATAERR, if the command cannot be parsed or is too intricate to follow. */
bool survey_command(const struct surveyor *surveyor, const char *command, struct error *error);

/* The rest are for callbacks. */
void *survey_context(const struct survey *survey);
const char *survey_folder(const struct survey *survey);
const char *survey_variable(const struct survey *survey, const char *name); /* "" if unknown. */

/* Where a word starts in the command as it was given; -1 if it is in a script inside that. */
long survey_offset(const struct survey *survey, struct span source);

/* Surveys shell text that a step hands to a new shell. */
bool survey_script(struct survey *survey, const char *text, const char *input);
