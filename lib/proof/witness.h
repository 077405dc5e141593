/* Checkpoints that were kept elsewhere, and what they say of a chain as it is walked. */
#pragma once

#include "proof/checkpoint.h"
#include "proof/tell.h"

enum testimony {
    TESTIMONY_UNREACHED,
    TESTIMONY_PASSED_BY, /* The walk began after it, or its record is missing. */
    TESTIMONY_HOLDS,
    TESTIMONY_REWRITTEN,
    TESTIMONY_REINDEXED,
};

struct witness {
    struct checkpoint checkpoint;
    enum testimony testimony;
};

/* {0} is empty. They are in the order of their positions, and no two are the same. */
struct witnesses {
    struct witness *items;
    size_t count;
    size_t next;
    struct node_key *keys; /* Public halves alone. */
    size_t key_count;
};

#define AUTO_WITNESSES AUTO(witnesses_release) struct witnesses

void witnesses_release(struct witnesses *witnesses);

/* Adds those in a word that is a token, a file or "-". Fails if there is none, or one is damaged.
 */
bool witnesses_gather(struct witnesses *witnesses, const char *word, struct error *error);

/* Takes the key in a file as the node's. */
bool witnesses_trust(struct witnesses *witnesses, const char *path, struct error *error);

/* Tells a fault for those that no such key signed. One that is a forgery is left out hereafter. */
void witnesses_vet(struct witnesses *witnesses, struct teller *teller);

void witnesses_pass(struct witnesses *witnesses, const struct chain_point *point);

/*
 * After a walk that ended at position end, of a chain as it was at a time: tells the first rewrite,
 * and a cut tail. Adds to result how many checkpoints there are, how many hold, and up to where.
 */
void witnesses_conclude(const struct witnesses *witnesses, int64_t end, int64_t time,
                        struct teller *teller, json_t *result);

/* Adds a sentence on such a result. */
void witnesses_add_summary(struct buffer *out, const json_t *result, int64_t end);
