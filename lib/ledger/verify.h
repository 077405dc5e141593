/*
 * Walks the chain, in constant memory, and works out again all that was stored about each record.
 */
#pragma once

#include "ledger/ledger.h"

struct verification {
    int64_t records;
    int64_t faults;
    struct digest head;
};

/* Calls report for each fault; id is "" for a record that is gone. Fails only if it cannot read. */
bool verify_chain(struct ledger *ledger,
                  void (*report)(int64_t position, const char *id, const char *fault),
                  struct verification *result, struct error *error);
