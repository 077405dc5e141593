/* A sandboxed command that we talk to while it runs, such as a server. */
#pragma once

#include "sandbox/sandbox.h"

struct resident {
    pid_t keeper; /* 0 unless it was started. */
    int input;    /* Our ends of its three pipes, which never block; -1 once closed. */
    int output;
    int errors;
    struct buffer complaints; /* The end of what it wrote on stderr. */
};

#define RESIDENT_NONE ((struct resident){.input = -1, .output = -1, .errors = -1})

/* It starts in folder, or in its scratch folder if that is NULL. It ends when we do. */
bool resident_start(struct resident *resident, const struct sandbox *sandbox, char *const *argv,
                    const char *folder, struct error *error);

/* Each moves what it can without waiting, and closes a pipe that has ended. */
void resident_feed(struct resident *resident, struct buffer *unsent);
size_t resident_read(struct resident *resident, struct buffer *output);

/* Closes its stdin, gives it a moment, and kills all that it started. Returns its exit status. */
int resident_stop(struct resident *resident, int64_t grace);
void resident_release(struct resident *resident);
