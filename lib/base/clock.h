/* Times and durations are milliseconds; a time counts from the Unix epoch. */
#pragma once

#include "base/error.h"

#include <stdint.h>

#define SECOND INT64_C(1000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

/* Short text returned by value, so that it can be used in place: time_format(now).text. */
struct time_text {
    char text[32];
};

/* Stops the clock at $HOOK_NOW, if that is set. */
bool clock_start(struct error *error);

/* Stops it at another time: for replaying what is stored. */
void clock_set(int64_t time);

/* The time of day, for whatever is recorded or scheduled. */
int64_t clock_now(void);

/* A clock that never jumps and that $HOOK_NOW does not stop, for deadlines and stopwatches. */
int64_t clock_elapsed(void);

/* RFC 3339 in UTC, to the second. */
struct time_text time_format(int64_t time);
bool time_parse(const char *text, int64_t *time);

/* "90s", "1h 30m", "500ms", "2 days". A bare number is seconds. */
bool duration_parse(const char *text, int64_t *duration);
struct time_text duration_format(int64_t duration);
