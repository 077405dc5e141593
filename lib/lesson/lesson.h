/*
 * Lessons: a sentence or two on something that cost an agent time. See hookline-lessons(7).
 * One is a draft, accepted or dropped. Only the accepted are in the index that agents are served
 * from, and each change of state leaves a "lesson" record.
 */
#pragma once

#include "ledger/ledger.h"

#include <jansson.h>

enum { LESSON_TEXT_LIMIT = 600 };

bool lessons_prepare(struct ledger *ledger, struct error *error);

/*
 * Stores a new lesson in the open batch. It is a "lesson" record with a state, a text, tags, and
 * perhaps a role and the symptom of the failure that it came from. A symptom never gets a second.
 */
bool lesson_add(struct ledger *ledger, const json_t *lesson, struct error *error);

/* Stores a loaded lesson's new state, text, tags and role in the open batch. */
bool lesson_change(struct ledger *ledger, const json_t *lesson, struct error *error);

/* Leaves a new reference to the one lesson whose id begins with what a person typed. */
bool lesson_load(struct ledger *ledger, const char *typed, json_t **lesson, struct error *error);

/* Appends those in a state, or for NULL all that are not dropped; the drafts last. */
bool lessons_list(struct ledger *ledger, const char *state, json_t *lessons, struct error *error);

/*
 * Appends the accepted lessons that bear on a task, the best first. One that names a role is for
 * that role alone; a role of NULL gets them all. It writes nothing, even in a ledger with no
 * lessons.
 */
bool lessons_match(struct ledger *ledger, const char *task, const char *role, int64_t most,
                   json_t *lessons, struct error *error);
