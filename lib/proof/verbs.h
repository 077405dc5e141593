/* The verbs of hook-ledger that prove things, and print. See hookline-audit(7). */
#pragma once

#include "config/config.h"
#include "ledger/verify.h"

struct proof_order {
    const struct config *config;
    char *const *operands; /* Ends in NULL. */
    bool as_text;
    const struct list *keys; /* Files of public keys to take as the node's, in place of its own. */
    const char *signers;     /* An auditor's own list of who may sign; or NULL. */
    struct kept_since kept_since;
    int64_t since; /* The period to export; 0 leaves that end open. */
    int64_t until;
};

/* In chain.c. The operands of verify are checkpoints, and perhaps the folder of an export. */
bool proof_checkpoint(const struct proof_order *order, struct error *error);
bool proof_verify(const struct proof_order *order, struct error *error);

/* In export.c. The operands are a folder, after an id unless it is a period that is wanted. */
bool proof_export(const struct proof_order *order, struct error *error);

/* In backup.c. The operand is a file, or a folder. */
bool proof_backup(const struct proof_order *order, struct error *error);
