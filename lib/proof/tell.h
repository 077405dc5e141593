/* What a check says as it goes: its faults, and on a terminal, how far it has got. */
#pragma once

#include "base/error.h"

#include <jansson.h>
#include <stdint.h>

struct teller {
    bool as_text; /* Otherwise each fault is also a record on stdout. */
    int64_t faults;
    int64_t total; /* The position at which the walk will end. */
    int64_t drawn_at;
    bool drawn;
};

/* position is 0 if the fault is not one record's, and id is "" if that is not known. */
void tell_fault(struct teller *teller, int64_t position, const char *id, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Cheap enough to call for every record. The line stays until tell_done or a fault. */
void tell_progress(struct teller *teller, int64_t position);
void tell_done(struct teller *teller);

/* Prints lines that may hold outside text. */
void tell_text(const char *lines);
