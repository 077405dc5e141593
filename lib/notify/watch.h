/* A critical that nobody answers: reminders where its verdict went, and one step of escalation. */
#pragma once

#include "judge/silence.h"
#include "notify/outbox.h"
#include "notify/route.h"

struct watcher {
    const struct outbox *outbox;
    const struct routes *routes;
    struct silences silences;
};

/* Starts, or starts again, to watch the episode of a verdict's card, if it is critical. */
bool watch_begin(const struct watcher *watcher, const json_t *card, const json_t *event,
                 struct error *error);

/* Also takes back the episode's reminders and escalation that have not yet gone. */
bool watch_end(const struct watcher *watcher, const char *episode, struct error *error);

/* Takes the step of escalation now, for the card of a rejected fix, whatever its importance. */
bool watch_escalate_rejection(const struct watcher *watcher, const json_t *rejection,
                              struct list *called, struct error *error);

/* Attends to one watch that is due, if there is one, and adds the channels that it gave a card. */
bool watch_attend(struct watcher *watcher, struct list *called, bool *found, struct error *error);
