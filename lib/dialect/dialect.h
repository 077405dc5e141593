/* Every dialect that can be used: the configuration's, and then those of shipped.conf. */
#pragma once

#include "dialect/shape.h"

/* The dialect of JSON that no other takes. */
#define DIALECT_UNKNOWN "unknown"

/* It must not move once it is loaded. */
struct dialects {
    struct config shipped;
    struct shape *shapes; /* In the order in which they are tried. */
    size_t count;
    const struct shape *unknown;
};

#define AUTO_DIALECTS AUTO(dialects_release) struct dialects

/* A section that cannot be compiled is no failure: it is kept, with its fault, and never used. */
bool dialects_load(struct dialects *dialects, const struct config *config, struct error *error);
void dialects_release(struct dialects *dialects);

/* Whether a name means a shape: it is its dialect's, or its section's in full. */
bool dialect_names(const char *name, const struct shape *shape);

/* Fails with EX_USAGE if there is no such dialect, and with EX_CONFIG if it has a fault. */
bool dialect_check(const struct dialects *dialects, const char *name, struct error *error);

/* Whether a dialect takes all of its input as one value, rather than as JSON documents. */
bool dialect_takes_text(const struct dialects *dialects, const char *name);
