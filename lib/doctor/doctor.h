/* Is this node fit to carry a pager? The checks of "hook-ledger doctor"; see hookline-setup(7). */
#pragma once

#include <jansson.h>

enum doctor_depth {
    DOCTOR_GLANCE, /* Starts nothing and opens no secret, and so is fit for a web page. */
    DOCTOR_USUAL,  /* Also measures the sandbox, and sees that servers take a connection. */
    DOCTOR_LIVE,   /* Also sends a test card to each channel, and pays for one verdict. */
};

/*
 * Returns a new array of "check" records, each with its check (such as "disk"), a subject or null,
 * a result (ok, skipped, warn or fail), a detail, and advice, which is null unless there is
 * something to do. No secret is in any. config_path is as for config_load.
 */
json_t *doctor_examine(const char *config_path, enum doctor_depth depth);
