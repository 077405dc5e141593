/*
 * Proves a sandbox. Each attempt is made inside it, and then outside as the same user, against
 * targets that are made for the purpose: a refusal counts only if the sandbox made the difference.
 */
#pragma once

#include "sandbox/attempts.h"
#include "sandbox/sandbox.h"

enum trial_verdict {
    TRIAL_SKIPPED, /* Not in the short trial. */
    TRIAL_REFUSED,
    TRIAL_UNPROVED,   /* It failed outside too. */
    TRIAL_CONFIGURED, /* An opening covers its target. */
    TRIAL_SUCCEEDED,
};

struct trial {
    struct {
        enum trial_verdict verdict;
        int inside; /* errno, or 0. */
        int outside;
    } attempts[MOST_ATTEMPTS_TRIED];

    /* As measured inside. */
    uid_t uid;
    bool has_capabilities;
    bool no_new_privs;
    bool reads;
    bool writes_scratch;
    int secrets_tried;
    int secret_read; /* One more than its place in the sandbox's hidden, or 0. */
};

/* Fails with EX_UNAVAILABLE if the trial could not be held. */
bool trial_run(const struct sandbox *sandbox, bool full, struct trial *trial, struct error *error);

/* Fails with EX_UNAVAILABLE, saying where, unless the line held. */
bool trial_holds(const struct sandbox *sandbox, const struct trial *trial, struct error *error);
