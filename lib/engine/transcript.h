/* The conversation between an agent CLI and its model, as the relay sees and amends it. */
#pragma once

#include "engine/wire.h"
#include "probe/inquiry.h"

/* The caller sets the first group. */
struct transcript {
    struct inquiry *inquiry;
    const struct model *model;
    const char *engine;

    json_t *awaited; /* The model's tool calls that have no result yet, by id. */
    json_t *told;    /* What the model was told of the others, by id. */
    int64_t asked_at;
};

void transcript_start(struct transcript *transcript);
void transcript_release(struct transcript *transcript);

/*
 * Takes out of a request whatever the service would act on itself, and names our model in it.
 * Returns NULL, or why it cannot be sent.
 */
const char *transcript_confine(const struct transcript *transcript, json_t *request);

/* Records each new tool result in a request, and puts every one there as recorded, with its label.
 */
bool transcript_take_results(struct transcript *transcript, json_t *request, struct error *error);

/* Notes the tool calls of an answer. */
void transcript_await(struct transcript *transcript, const json_t *requests);

/* Records those whose results never came: they may have run. */
bool transcript_finish(struct transcript *transcript, struct error *error);
