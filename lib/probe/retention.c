#include "probe/retention.h"

#define REPORT_IS_PRUNED "NOT EXISTS (SELECT 1 FROM contents WHERE contents.position = it.rowid)"

const struct retention probe_retention[] = {
    {RETENTION_TRIM(case_words, rowid, REPORT_IS_PRUNED)},
    {RETENTION_TRIM(precedents, position, REPORT_IS_PRUNED)},
    {0},
};
