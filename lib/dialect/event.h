/* One alert, read by its shape and written as an event record. */
#pragma once

#include "dialect/labels.h"
#include "dialect/shape.h"

/* What the command line says of every event, whatever the payload does. {0} says nothing. */
struct overrides {
    const char *title;
    bool has_level;
    enum level level;
    struct list label_names;
    struct list label_values;
};

/* Where a payload came from. */
struct origin {
    const char *source;
    const char *receipt; /* Its id; NULL for a bare payload. */
    const char *at;
    int64_t time;               /* The same moment. */
    const char *dialect;        /* NULL leaves it to be recognised. */
    const struct node *headers; /* May be NULL. */
    const struct overrides *overrides;
};

/* {0} is ready for use, and one event's memory serves the next. */
struct event {
    const char *dialect;
    bool resolved;
    bool task;
    bool recovers;
    bool reopens;
    bool level_stated;
    enum level level;
    int64_t started_at;
    int64_t ended_at; /* 0 unless it is a recovery that says when. */
    struct buffer title;
    struct buffer body;
    struct buffer rule;
    struct buffer url;
    struct labels labels;
    struct buffer identity; /* What the fingerprint is the digest of. */
    struct buffer scratch;
};

void event_release(struct event *event);

void event_read(struct event *event, const struct shape *shape, const struct scope *scope,
                const struct origin *origin);

/* An event that tells a person of a fault. Those of one rule and source share a fingerprint. */
void event_of_fault(struct event *event, const struct origin *origin, const char *rule,
                    const char *title, const char *body);

/*
 * Adds the record and a newline. A fault, unless NULL, is a member and the body's first paragraph.
 */
void event_write(struct buffer *out, struct event *event, const struct origin *origin, size_t place,
                 const char *fault);
