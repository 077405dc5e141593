/* The door's side of the ledger: many receipts to a commit and a sync, and each delivery once. */
#pragma once

#include "door/receipt.h"
#include "door/settings.h"
#include "ledger/ledger.h"

#include <sys/stat.h>

/* {0} has nothing open. The ledger is opened when needed, so a failure lasts only as its cause. */
struct intake {
    struct ledger *ledger;
    struct stat file;
    int64_t patience;
    int64_t healthy_until;
    bool owes_wake;
};

void intake_release(struct intake *intake);

/*
 * On success every receipt is on the disk. On failure none is stored, unless it was the sync that
 * failed: then the sender's retry may make a second receipt, which is the safe way to be wrong.
 */
bool intake_store(struct intake *intake, const struct settings *settings, struct receipt *receipts,
                  size_t count, struct error *error);

/* For what is not a receipt: open, write to the ledger, then finish, whether that worked or not. */
bool intake_open(struct intake *intake, const struct settings *settings, struct error *error);
bool intake_finish(struct intake *intake, bool written, struct error *error);

/* Whether a receipt could be stored now. Tries a small write, unless one has just succeeded. */
bool intake_check(struct intake *intake, const struct settings *settings, struct error *error);

/* Starts the pipeline if anything has been stored since the last call, and none is running. */
void intake_wake(struct intake *intake, const struct settings *settings);
