/* Questions about what is stored. */
#pragma once

#include "base/list.h"
#include "ledger/ledger.h"
#include "record/id.h"

#include <jansson.h>

/* SQL: whether the record at a position is of some kinds. It reads far fewer pages than a join. */
#define QUERY_IS_AMONG(position, kinds)                                                            \
    "EXISTS (SELECT 1 FROM records AS kinded INDEXED BY records_by_kind"                           \
    " WHERE kinded.kind IN (" kinds ") AND kinded.position = " position ")"

/* Gets each line, ended by a NUL, in the order stored. It may block: no snapshot is held. */
typedef void line_visitor(void *context, const char *line, size_t length);

/* Visits the records of the given kinds, or of every kind if the list is empty. */
bool query_kinds(struct ledger *ledger, const struct list *kinds, line_visitor *visit,
                 void *context, struct error *error);

/*
 * Finds the one id that is, or begins with, what a person typed: a record's of the given kind, or,
 * if kind is NULL, any record's or an episode's. Fails with EX_NOINPUT if none, EX_USAGE if
 * several.
 */
bool query_resolve(struct ledger *ledger, const char *kind, const char *typed, struct id *id,
                   struct error *error);

/* Appends the positions of all that belongs with an id: the episodes it touches, and their
 * receipts. */
bool query_story_positions(struct ledger *ledger, const char *id, json_t *positions,
                           struct error *error);

/* The same, with receipts only for so many records at each end, which is cheaper in a long story.
 */
enum { WHOLE_STORY = -1 };
bool query_story_ends(struct ledger *ledger, const char *id, int64_t ends, json_t *positions,
                      struct error *error);

/* Visits the record at a position. One whose body is gone comes as one of the kind "pruned". */
bool query_visit(struct ledger *ledger, int64_t position, line_visitor *visit, void *context,
                 struct error *error);
bool query_visit_each(struct ledger *ledger, const json_t *positions, line_visitor *visit,
                      void *context, struct error *error);

/* Appends to an array the records of a kind whose cause, or whose episode, is id; oldest first. */
bool query_linked(struct ledger *ledger, const char *kind, const char *id, json_t *records,
                  struct error *error);

/* The episode of the record with that id; the empty id if it has none. */
bool query_episode_of(struct ledger *ledger, const char *id, struct id *episode,
                      struct error *error);

/* Whether a subject has made that table yet. */
bool query_has_table(struct ledger *ledger, const char *name, bool *has, struct error *error);

/* The record at a position, as a new reference; NULL if there is none, or it was pruned. */
bool query_at(struct ledger *ledger, int64_t position, json_t **record, struct error *error);

/* A short beginning of an id that no other record's or episode's has, so far. */
bool query_shorten(struct ledger *ledger, const char *id, struct id *brief, struct error *error);
