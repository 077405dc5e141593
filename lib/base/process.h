/* Runs one command, as an argv and never through a shell, and collects what it prints. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>
#include <sys/types.h>

#define PROCESS_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

struct process {
    char *const *argv;
    const char *input; /* Its stdin; NULL is an empty one. */
    int64_t timeout;   /* 0 is none. */

    /* Gives it a clean environment, / as its folder and a session of its own. */
    bool isolated;

    /* Kills whatever it leaves running, and ends it too if we die or are asked to stop. */
    bool contained;

    /* Runs in the child, just before exec. Returning false, with errno set, runs nothing. */
    bool (*prepare)(const void *context);
    const void *context;

    /* Runs here, before a contained child is killed and reaped: its chance to end in good order. */
    void (*dismiss)(pid_t child);

    /* A descriptor to give it as stdin, in place of input; or NULL. */
    const int *input_from;

    /* Takes output as it comes, in place of the result, by dropping it from the buffer. */
    void (*pass_on)(int descriptor, struct buffer *printed, bool last);
};

struct process_result {
    int exit_status; /* 128 plus the signal, if one ended it; 126 or 127 if it could not start. */
    bool started;
    bool timed_out;
    int64_t duration;

    /* Each keeps its head and its tail, and says how many bytes were cut between them. */
    struct buffer output;
    struct buffer errors;
};

#define AUTO_RESULT AUTO(process_result_release) struct process_result

void process_result_release(struct process_result *result);

/* A command that cannot start is a result like any other, with the cause in its errors. */
void process_run(const struct process *process, struct process_result *result);

/* For a child about to exec: default signals, none blocked, and no descriptor above stderr. */
void process_reset(void);

/* Turns what waitpid gave into a shell's exit status. */
int process_exit_status(int wait_status);
