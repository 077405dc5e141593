/* Silences: those that people make, which are in the ledger, and the configuration's windows. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"
#include "record/id.h"
#include "json/scan.h"

#include <jansson.h>

struct silences {
    struct ledger *ledger;
    struct silence *items; /* The windows, then the stored ones. */
    size_t windows;
    size_t count;
    int64_t edition; /* Of the stored ones, when they were read. */
};

bool silences_prepare(struct ledger *ledger, struct error *error);
bool silences_start(struct silences *silences, struct ledger *ledger, const struct config *config,
                    struct error *error);
void silences_release(struct silences *silences);

/* The silence that covers an event now and lasts longest; *until is 0 if there is none. */
bool silences_find(struct silences *silences, const json_t *event, struct id *name, int64_t *until,
                   struct error *error);

/* The same as if it were another time. */
bool silences_find_at(struct silences *silences, const json_t *event, int64_t now, struct id *name,
                      int64_t *until, struct error *error);

/*
 * For asking about many events at one moment: the first leaves only the silences now in force, and
 * the second says whether any of those covers a scanned event. Neither goes with silences_find.
 */
bool silences_narrow(struct silences *silences, struct error *error);
bool silences_cover(const struct silences *silences, const struct node *event);

/* For each silence that has ended, makes the open episodes that it covered due for review. */
bool silences_sweep(struct ledger *ledger, struct error *error);

/* Stores a silence record, in the open batch, and lets it take effect: it makes or ends one. */
bool silence_apply(struct ledger *ledger, const json_t *record, struct error *error);

/* Fails with EX_USAGE if they cannot be read, or would choose every alert by accident. */
bool silence_check_matchers(const char *text, struct error *error);

/* Leaves a new record, not yet stored, that ends the silence whose id begins with typed. */
bool silence_draft_ending(struct ledger *ledger, const char *typed, json_t **record,
                          struct error *error);

/* Appends the records of those that have not ended. */
bool silences_list(struct ledger *ledger, json_t *records, struct error *error);

/* Appends a record for each of the configuration's windows, with when it closes if it is open. */
bool silences_list_windows(const struct config *config, json_t *records, struct error *error);
