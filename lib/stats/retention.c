#include "stats/retention.h"

const struct retention stats_retention[] = {
    {RETENTION_TRIM(spells, number, NO_RECORD_IS_LEFT("episode = it.id OR records.id = it.id"))},
    {0},
};
