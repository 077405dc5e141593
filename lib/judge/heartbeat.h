/* [heartbeat] sections: things that must keep happening, and when each last did. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"

#include <jansson.h>

/* The source of the events that a missed heartbeat raises; their fingerprint is its name. */
#define HEARTBEAT_SOURCE "heartbeat"

struct heartbeats {
    struct ledger *ledger;
    struct heartbeat *items;
    size_t count;
};

bool heartbeats_start(struct heartbeats *heartbeats, struct ledger *ledger,
                      const struct config *config, struct error *error);
void heartbeats_release(struct heartbeats *heartbeats);

/* Notes a beat at the record's own time, so meeting the record again changes nothing. */
bool heartbeats_note(const struct heartbeats *heartbeats, const char *name, const json_t *record,
                     struct error *error);

/* Notes the beat that an event is, if any. *only_a_beat says that it is no alert besides. */
bool heartbeats_hear(const struct heartbeats *heartbeats, const json_t *event, bool *only_a_beat,
                     struct error *error);

/* Appends an event for each heartbeat that has gone quiet or come back since the last look. */
bool heartbeats_check(const struct heartbeats *heartbeats, json_t *events, struct error *error);
