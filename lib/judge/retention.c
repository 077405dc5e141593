#include "judge/retention.h"

const struct retention judge_retention[] = {
    {"episodes", "SELECT id FROM episodes WHERE state = 1", .reason = "open episodes"},
    {"silences", "SELECT id FROM silences", .reason = "silences in force"},
    /* These are what "hook-judge export" makes its cases of. */
    {"rulings episodes",
     "SELECT record FROM rulings WHERE NOT inferred UNION ALL"
     " SELECT firing FROM rulings JOIN episodes ON id = episode WHERE NOT inferred",
     .reason = "people's rulings"},
    {RETENTION_TRIM(rulings, rowid, RECORD_IS_PRUNED("it.record"))},
    {RETENTION_TRIM(late_verdicts, rowid, RECORD_IS_PRUNED("it.event"))},
    {RETENTION_TRIM(episodes, number,
                    "state <> 1 AND closed_at < ?1 AND " NO_RECORD_IS_LEFT("episode = it.id"))},
    {0},
};
