#include "agent/retention.h"

const struct retention agent_retention[] = {
    {RETENTION_TRIM(conversations, thread, RECORD_IS_PRUNED("it.thread"))},
    {0},
};
