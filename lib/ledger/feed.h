/* The feed: prints the stored records that need the pipeline, and marks. See hook-ledger(1). */
#pragma once

#include "ledger/ledger.h"

#include <sys/types.h>

struct feed_options {
    const char *cursor; /* NULL starts from the first record, and takes no lock. */
    bool follow;
    bool linger; /* Stay, feeding what arrives, until our marks have moved the cursor. */
    pid_t owner; /* Stop when this process ends; 0 is none. */
};

bool feed_run(struct ledger *ledger, const struct feed_options *options, struct error *error);
