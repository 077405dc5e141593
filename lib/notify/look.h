/* The parts that cards are built of. For lib/notify alone. */
#pragma once

#include "record/record.h"

/* A card is for a glance; the ledger has the whole of everything. */
enum { TITLE_LIMIT = 300, TEXT_LIMIT = 3000 };

/* A new card with no look yet, about the alert of record; that may be NULL. */
json_t *card_blank(const char *id, const json_t *record);

/* Sets a member to text, cut to the limit on a character boundary. */
void card_set(json_t *card, const char *key, const char *text, size_t limit);

void card_set_look(json_t *card, const char *kind, const char *heading, const char *tone,
                   const char *text);

/* Adds nothing if the text is empty. */
void card_add_section(json_t *card, const char *heading, const char *text, bool verbatim);

/* Adds "before WORD after", with the word quoted for a shell. */
void card_add_command(json_t *card, const char *before, const char *word, const char *after);

void card_add_silence(json_t *card, const char *matchers);

/* Each gives a blank card the look of a record of its kind. False means that it gets no card. */
bool card_fill_report(json_t *card, const json_t *report);
bool card_fill_proposal(json_t *card, const json_t *proposal);
bool card_fill_approval(json_t *card, const json_t *approval);
bool card_fill_execution(json_t *card, const json_t *execution);
bool card_fill_verification(json_t *card, const json_t *verification);
