/* A record: one line of JSON with a kind, an id and a time. See hookline-records(5). */
#pragma once

#include "record/id.h"
#include "json/field.h"

enum { RECORD_LINE_LIMIT = 128 * 1024 * 1024, KIND_SIZE = 64 };

/* A view of a line. It lives as long as the line and its scanner are left alone. */
struct record {
    const char *line; /* With no newline, and not ended by a NUL. */
    size_t length;
    const struct node *root;
    char kind[KIND_SIZE];
    struct id id;
};

/* Whether a scanned object has a kind, an id and a time; if so, fills in the view. */
bool record_recognise(struct record *record, const struct node *root);

/* Scans and recognises a line. Returns NULL, or why it is not a record. */
const char *record_read(struct record *record, struct scanner *scanner, const char *line,
                        size_t length);

/* A member that holds an id; the empty id if it is absent or could not be one. */
struct id record_id_in(const struct record *record, const char *key);

/* Writes a record's opening brace and first three members, for emit.h to continue. */
void record_begin(struct buffer *out, const char *kind, const char *id, int64_t at);

/*
 * Adds the record's line with the members of changes replaced or added; the rest stay as written.
 */
void record_amend(struct buffer *out, const struct record *record, const json_t *changes);

/* Adds a whole reject record. cause is the id of the record that held the input, or NULL. */
void record_reject(struct buffer *out, const char *cause, const char *reason, const char *input,
                   size_t length);

/* These return a new reference to a record made now. */
json_t *record_new(const char *kind, const char *id);

/* Carries over the episode, and enough about its alert for the new record to stand alone. */
json_t *record_following(const char *kind, const char *id, const json_t *cause);
