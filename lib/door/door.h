/* The door as an HTTP service: authenticate, store, reply. See hook-recv(1). */
#pragma once

#include "door/intake.h"
#include "http/service.h"

struct door {
    struct settings settings;
    struct intake intake;

    /* The receipts of the batch in hand, and the reply that waits on each. */
    struct receipt receipts[HTTP_BATCH_LIMIT];
    struct http_reply *replies[HTTP_BATCH_LIMIT];
    size_t count;
};

#define AUTO_DOOR AUTO(door_release) struct door

void door_release(struct door *door);

/* The door must outlive it. One whose settings have no config answers everything with 503. */
struct http_service door_service(struct door *door);
