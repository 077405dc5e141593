/* Slack is the one sender whose bodies the door looks into. For other sources these do nothing. */
#pragma once

#include "door/source.h"
#include "http/request.h"

/* If the request is Slack's test of a new URL, fills in the reply that it wants. */
bool slack_answer_challenge(const struct source *source, const struct http_request *request,
                            struct http_reply *reply);

/* Adds the id that an event keeps when Slack sends it again, if it has one. */
void slack_add_event_id(struct buffer *out, const struct source *source,
                        const struct http_request *request);
