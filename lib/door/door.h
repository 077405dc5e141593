/* The door as an HTTP service: authenticate, store, reply. See hook-recv(1). */
#pragma once

#include "door/intake.h"
#include "http/service.h"

struct door {
    struct settings settings;
    struct intake intake;
    struct http_service service;
    bool exits_when_idle;

    /* The receipts of the batch in hand, and the reply that waits on each. */
    struct receipt receipts[HTTP_BATCH_LIMIT];
    struct http_reply *replies[HTTP_BATCH_LIMIT];
    size_t count;

    /* Checked once a batch, since each check of a locked ledger takes all of our patience. */
    bool health_checked;
    bool is_healthy;
    struct error ailment;
};

#define AUTO_DOOR AUTO(door_release) struct door

void door_release(struct door *door);

/*
 * Fills in an empty door, which must not move afterwards, from the file that -c named, if any.
 * Until its settings have a config, its service answers everything with 503.
 */
void door_open(struct door *door, const char *config_path, bool exits_when_idle);
