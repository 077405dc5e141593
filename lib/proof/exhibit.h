/*
 * What an auditor reads of an export, gathered from its records alone. Exporting and verifying
 * both make one, so the summary cannot say other than the records do.
 */
#pragma once

#include "base/buffer.h"

#include <jansson.h>
#include <stdint.h>

struct exhibit {
    json_t *kinds;    /* How many records there are of each kind; */
    json_t *pruned;   /* and how many of which only the entry is left. */
    json_t *episodes; /* The first few, by id. */
    bool more_episodes;
    json_t *acts; /* Each record that bears on a fix, or is a prune record, by id and in order. */
    json_t *positions; /* Where each of those stands in the chain. */
    json_t *sequels;   /* For the id of a proposal, an array of the acts that name it. */
};

struct exhibit exhibit_new(void);
void exhibit_release(struct exhibit *exhibit);

/* Takes each record of the export in turn. line is NULL for one that was pruned. */
void exhibit_add(struct exhibit *exhibit, int64_t position, const char *id, const char *kind,
                 const char *line);

/* Whether that act carries a signature: it is a yes to a proposal, or a plan. */
bool exhibit_is_signed(const json_t *act);

/* The act of that kind and id, borrowed; or NULL. */
json_t *exhibit_act(const struct exhibit *exhibit, const char *kind, const char *id);

/* A new object of the names and texts of the files that follow from it. In summary.c. */
json_t *exhibit_files(const struct exhibit *exhibit, const json_t *scope);
