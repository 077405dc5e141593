/* The dead man's switch: someone outside raises the alarm when our pings stop. */
#pragma once

#include "client/client.h"
#include "notify/outbox.h"

/* The worker that pings for a pipeline that keeps running. No [channel] can have this name. */
#define DEADMAN_LANE "(dead-man)"

/* Whether there is a URL, and it has not been pinged just now. */
bool deadman_is_due(const struct outbox *outbox, bool *due, struct error *error);

/* Pings, if that is due and no card is held up. A ping that fails is only complained of. */
bool deadman_ping(const struct outbox *outbox, struct client *client, struct error *error);
