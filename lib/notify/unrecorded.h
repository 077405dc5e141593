/*
 * Cards that went, but whose delivery could not be committed. They are still in the outbox, and
 * would go again at every sweep for as long as the disk is full or the ledger locked. Each is noted
 * by an empty file in the state folder, for which even a full disk usually has room.
 */
#pragma once

#include "notify/outbox.h"

/* If even this fails, the card is repeated, as after a crash. */
void unrecorded_add(const struct outbox *outbox, const struct letter *letter);

bool unrecorded_has(const struct outbox *outbox, const struct letter *letter);
void unrecorded_remove(const struct outbox *outbox, const struct letter *letter);
