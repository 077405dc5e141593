/* The call record of an event. See hook-guard(1). */
#pragma once

#include "config/config.h"
#include "hook/reply.h"

/* A new record of who asked for what. It holds no file's contents. */
json_t *journal_begin(const struct hook_event *event);

/* Adds the decision, and spools the record, redacted and cut short. A failure goes to stderr. */
void journal_finish(const struct config *config, json_t *record, const struct hook_event *event,
                    const struct hook_reply *reply);
