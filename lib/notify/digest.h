/* The digest: one card in place of many, with counts by rule and host. */
#pragma once

#include "record/level.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* What is known of the cards so far. It keeps a line for each alert, and none of the cards. */
struct roundup {
    json_t *alerts;    /* For each episode: its latest state, its rule and its host. */
    json_t *words;     /* The strings that those lines share. */
    json_t *reports;   /* How many came to each conclusion. */
    json_t *proposals; /* Their ids. */
    json_t *steps;     /* The first few of those, as sections. */
    json_t *others;    /* How many there are of each other card. */
    json_t *first;     /* The first card, which names the digest. */
    int64_t cards;
    enum level gravest;
};

struct roundup roundup_start(void);
void roundup_release(struct roundup *roundup);

/* Cards must come in the order that they were queued. */
void roundup_add(struct roundup *roundup, json_t *card);

/* A new card. after_outage makes it the story of what a channel missed. */
json_t *roundup_card(const struct roundup *roundup, const char *id, bool after_outage);
