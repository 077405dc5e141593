/* The sending side of a callback: one JSON object, posted to CALLBACK_PATH on a Unix socket. */
#pragma once

#include "job/ticket.h"

#define CALLBACK_PATH "/callback"

/* The first and the last of a run, which spawn itself sends. */
#define CALLBACK_START "RunStart"
#define CALLBACK_END "RunEnd"

bool callback_is_event_name(const char *name);

/* A new reference to a callback that has the run's next sequence; NULL on failure. */
json_t *callback_new(const struct ticket *ticket, const char *event, struct error *error);

/* Succeeds once the door has stored it. */
bool callback_send_to_door(const struct ticket *ticket, const json_t *callback,
                           struct error *error);

/*
 * A hook's whole work: reports the payload on stdin, to the run's receiver or else to the door.
 * Outside a run it does nothing. If it is ever held up too long, it ends the process with status 1.
 */
bool callback_report(const char *event, struct error *error);
