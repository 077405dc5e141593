/* A command and all that it starts stay in their keeper's session, which has the keeper's id. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

struct census {
    int processes;
    int64_t memory;   /* Bytes that are resident, and not some file's. */
    int64_t unlinked; /* Bytes in open files that have no name left, on the scratch's device. */
};

/* Both leave out the keeper itself. */
struct census session_count(pid_t keeper, dev_t scratch_device);

/* Sends SIGKILL to each, and returns how many had not yet ended. */
int session_kill(pid_t keeper);
