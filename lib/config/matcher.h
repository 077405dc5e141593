/* Alertmanager's matchers, such as {team="db", importance=~"critical|high"}, on records. */
#pragma once

#include "base/memory.h"

#include <jansson.h>

struct config_section;
struct node;

/* {0} is the empty set, which matches everything. */
struct matchers {
    struct matcher *first;
};

#define AUTO_MATCHERS AUTO(matchers_release) struct matchers

void matchers_release(struct matchers *matchers);
bool matchers_add(struct matchers *matchers, const char *text, struct error *error);

/* Adds those of every entry for a key of type VALUE_MATCHERS. */
void matchers_add_key(struct matchers *matchers, const struct config_section *section,
                      const char *key);

/* Whether every one of them holds. */
bool matchers_hold(const struct matchers *matchers, const json_t *record);
bool matchers_hold_scanned(const struct matchers *matchers, const struct node *record);

/*
 * What a name means in a record; "" if nothing. An event's own fields win over its labels, so that
 * a sender's label cannot pose as a verdict; "labels.NAME" is always the label.
 */
const char *matcher_subject(const json_t *record, const char *name);
