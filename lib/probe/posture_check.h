/* The checks of a node's credentials. For posture.c alone. */
#pragma once

#include "config/config.h"
#include "sandbox/sandbox.h"

enum posture_result {
    POSTURE_NARROW,
    POSTURE_WIDE,
    POSTURE_UNKNOWN,    /* It could not be asked, which refuses too. */
    POSTURE_UNANSWERED, /* A server did not say, so commands go without the openings. */
};

struct posture_check {
    const struct sandbox *sandbox;
    const struct config_section *section; /* NULL for one that runs unasked. */
    bool may_write;                       /* The posture is danger-only. */
    int64_t timeout;
    struct buffer detail; /* What was found, as a clause; if wide, also how to narrow it. */
};

enum posture_result posture_kubernetes(struct posture_check *check);
enum posture_result posture_sudo(struct posture_check *check);
enum posture_result posture_docker(struct posture_check *check);
enum posture_result posture_command(struct posture_check *check);

/* Adds to the detail why a command gave no answer. */
void posture_add_reason(struct posture_check *check, const struct process_result *result);

/* Adds the first few items, with commas between. */
void posture_add_some(struct posture_check *check, const struct list *items);
