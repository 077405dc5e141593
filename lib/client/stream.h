/* Replies that are read while they arrive, and the server-sent events that they may hold. */
#pragma once

#include "client/client.h"

/*
 * As client_start, with any method. The caller drops from reply->body what it has used; the request
 * fails if 16 MiB gather there.
 */
void stream_start(struct client *client, const char *method, const struct request *request,
                  struct reply *reply);

/* The status as soon as the head has come; 0 before. */
int stream_status(const struct reply *reply);
bool stream_has_events(const struct reply *reply);

/* Takes the first whole event that has data out of arrived, and puts that data in data. */
bool stream_next_event(struct buffer *arrived, struct buffer *data);
