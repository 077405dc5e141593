#include "press/retention.h"

const struct retention press_retention[] = {
    {RETENTION_TRIM(presses_taken, press, RECORD_IS_PRUNED("it.press"))},
    {0},
};
