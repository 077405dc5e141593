/* Works out whether an export is sound. inspect.h tells a person the outcome. */
#pragma once

#include "proof/bundle.h"
#include "proof/inspect.h"
#include "proof/walk.h"

struct line {
    char *text;
    size_t capacity;
    ssize_t length; /* Negative at the end of the file. */
};

/* Start with the folder and the witnesses. */
struct inspection {
    const char *folder;
    struct witnesses *witnesses;
    struct teller teller;
    json_t *scope;
    json_t *result;
    struct exhibit exhibit;
    struct chain_point point;
    FILE *chain;
    FILE *records;
    struct line link;
    struct line record; /* The next one, which no entry has claimed yet; */
    struct digest_text record_digest;
    json_t *prunes; /* Every prune record among them. */
    struct scanner scanner;
    bool opens_early; /* The chain's first entry is from before the period. */
    bool has_subject;
    json_t *opened; /* Its keys are the scope's episodes whose first event is in the chain. */
};

void inspection_release(struct inspection *inspection);

/* Tells each fault, and fills in the result. Fails only if it cannot look. */
bool inspection_run(struct inspection *inspection, const struct proof_order *order,
                    struct error *error);
