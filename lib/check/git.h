/* The repository around us, as the git program tells of it. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

#include <stdio.h>
#include <sys/types.h>

/* The words of a git command, for the functions below. */
#define GIT(...) ((const char *const[]){"git", __VA_ARGS__, NULL})

/* While it merges, git sets a variable of this name and the id for each commit that it brings in.
 */
#define GIT_MERGED "GITHEAD_"

struct repository {
    char *root;    /* The top of the work tree. All three are absolute. */
    char *folder;  /* Its .git, which in a linked work tree holds only what is not shared. */
    char *started; /* Where we were started. */
};

#define AUTO_REPOSITORY AUTO(repository_release) struct repository

void repository_release(struct repository *repository);

/* Finds it, and makes its top the current folder. Fails with EX_NOINPUT outside a work tree. */
bool repository_enter(struct repository *repository, struct error *error);

/* Where git keeps "hooks", "index" or the like, as an absolute path to be freed; NULL is failure.
 */
char *repository_path(const struct repository *repository, const char *name, struct error *error);

/* A git command whose output is being read. */
struct git_stream {
    FILE *output;
    const char *verb;
    pid_t child;
    int errors;
};

/* input may be NULL. After a success, git_close must follow. */
bool git_open(struct git_stream *stream, const char *const argv[], const struct buffer *input,
              struct error *error);

/* Fails with git's own words. If there are none and its status is 1, that is EX_DATAERR: a "no". */
bool git_close(struct git_stream *stream, struct error *error);

/* Both in one, adding all of the output. */
bool git_read(const char *const argv[], const struct buffer *input, struct buffer *output,
              struct error *error);

/* The output less its last newline, which the caller frees; NULL is failure. */
char *git_line(const char *const argv[], struct error *error);

/* Adds each piece of the output that a NUL ends, as -z makes them. */
bool git_fields(const char *const argv[], const struct buffer *input, struct list *fields,
                struct error *error);

/* Adds a piece to such an input. */
static inline void git_add_field(struct buffer *input, const char *field) {
    buffer_add(input, field, strlen(field) + 1);
}

/*
 * Adds to argv as many names as one command line is sure to hold, from *next on, and moves that on.
 * A name that could be taken for an option gets "./" before it.
 */
void argv_add_names(struct list *argv, const struct list *names, size_t *next);
