#include "job/retention.h"

const struct retention job_retention[] = {
    {RETENTION_TRIM(agent_runs, rowid, RECORD_IS_PRUNED("it.last"))},
    {0},
};
