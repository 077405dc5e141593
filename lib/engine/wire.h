/* What the relay must know of each model API, beyond what lib/model does. */
#pragma once

#include "model/model.h"

struct wire {
    const struct model_api *api;
    const char *path;    /* The relay's one route. */
    const char *history; /* The member of a request that holds the conversation. */
    const char *members; /* Those that a request may have, with spaces between. */

    /* Caps the output, and if this is the last turn, forbids tools. */
    void (*limit)(const struct model *model, json_t *request, bool last);

    /* Appends each tool result in a message: its id, its holder, and the member with its text. */
    void (*find_results)(json_t *message, json_t *results);

    /* Builds, from a stream's events, the reply that would have come whole. True for the last. */
    bool (*gather)(json_t *reply, json_t *event);
};

const struct wire *wire_for(const struct model *model);

/* As model_read, with the kinds of tool call that only agent CLIs use. */
void wire_read(const struct model *model, json_t *reply, struct answer *answer);
