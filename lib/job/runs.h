/* Agents' runs in the ledger. The receiver, the door and spawn all store callbacks through this. */
#pragma once

#include "http/reply.h"
#include "ledger/ledger.h"
#include "json/field.h"

/* Call before the others that write, with no batch open. */
bool runs_prepare(struct ledger *ledger, struct error *error);

/*
 * Checks a callback from a source, stores it in the open batch unless it is there already, and
 * fills in the reply, which must not be sent before the batch is synced. A refusal is a reply;
 * false means that the ledger failed. Sets *alerted if it stored something for the pipeline.
 */
bool runs_take(struct ledger *ledger, const char *source, const struct buffer *message,
               struct http_reply *reply, bool *alerted, struct error *error);

/* Appends an object for each run that is not over or was heard of since a time, oldest first. */
bool runs_list(struct ledger *ledger, int64_t since, json_t *runs, struct error *error);
