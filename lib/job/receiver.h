/* Stores one run's callbacks in the ledger of a configuration, as our own user's. */
#pragma once

#include "config/config.h"
#include "http/listen.h"
#include "json/field.h"

/* Answers on a socket until asked to stop. It acknowledges only what is on the disk. */
bool receiver_serve(const struct config *config, const struct entrances *entrances,
                    struct error *error);

/* Stores a callback of our own, with no socket between. */
bool receiver_store(const struct config *config, const json_t *callback, struct error *error);
