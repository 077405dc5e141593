/* What a person asks of the judge. Each appends the records to show, and commits what it stores. */
#pragma once

#include "ledger/ledger.h"

#include <jansson.h>

/* Who asks, and why. */
struct request_note {
    const char *actor;
    const char *reason; /* May be NULL. */
};

/* Also appends a match record for each open episode that it covers. A preview stores nothing. */
bool request_silence(struct ledger *ledger, const char *matchers, int64_t ends_at, bool preview,
                     struct request_note note, json_t *records, struct error *error);
bool request_silence_end(struct ledger *ledger, const char *typed, struct request_note note,
                         json_t *records, struct error *error);

/*
 * target is an id, or matchers. With group, it is a rule's name or stands for its episode's rule.
 */
bool request_ack(struct ledger *ledger, const char *target, bool group, struct request_note note,
                 json_t *records, struct error *error);

bool request_ruling(struct ledger *ledger, const char *typed, const char *ruling, bool inferred,
                    struct request_note note, json_t *records, struct error *error);

/* The newest disagreements, then the tally. */
bool request_review(struct ledger *ledger, json_t *records, struct error *error);

/* The cases that the rulings make. */
bool request_export(struct ledger *ledger, bool with_inferred, json_t *records,
                    struct error *error);
