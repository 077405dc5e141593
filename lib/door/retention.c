#include "door/retention.h"

const struct retention door_retention[] = {
    {RETENTION_TRIM(sessions, rowid, RECORD_IS_PRUNED("it.last_run"))},
    {0},
};
