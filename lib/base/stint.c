#include "base/stint.h"

#include "base/clock.h"

enum { STINT_MILLISECONDS = 5 };

static _Thread_local int64_t began;

void stint_begin(void) {
    began = clock_elapsed();
}

bool stint_is_over(void) {
    return clock_elapsed() - began >= STINT_MILLISECONDS;
}
