/* Every process that can be seen, which of them the focus chose, and what stayed hidden. */
#pragma once

#include "snapshot/network.h"

struct member {
    pid_t pid, parent;
    uid_t uid;
    char state;
    bool chosen, hidden; /* By the focus; and whether its descriptors could not be read. */
    char *name;
    char *program; /* Its name, or an interpreter's whole command line. */
    int64_t threads, memory, start_ticks;

    /* Filled in by the parts that show them. */
    int64_t ticks, child_ticks, cpu, active, open, limit;
};

struct census {
    const char *focus;
    int64_t port; /* The focus as a port, or 0. */
    int64_t deadline;
    bool late;
    struct member *members;
    size_t count;
    struct network network; /* Empty until census_read_network. */
    bool has_network;
};

#define AUTO_CENSUS AUTO(census_release) struct census

void census_take(struct census *census, const char *focus);
void census_release(struct census *census);
void census_read_network(struct census *census);
void census_sort(struct census *census, int (*order)(const void *, const void *));

/* Adds one line about all that could not be read, and what would open it. */
void census_tell_gaps(const struct census *census, struct buffer *errors);

/* Adds the fields that say who it is, and ends the row. */
void member_end_row(const struct member *member, struct buffer *out);

struct descriptor {
    struct member *holder;
    int folder; /* Its holder's /proc/PID/fd, in which it is called number. */
    const char *number, *link;
};

/* Calls visit for each descriptor of a process, and sets its "open", or else its "hidden". */
void census_visit(struct census *census, struct member *member,
                  void (*visit)(const struct descriptor *, void *context), void *context);

/* For qsort: the greater first. */
static inline int greater_first(int64_t first, int64_t second) {
    return (first < second) - (first > second);
}
