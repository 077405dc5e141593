#include "approve/retention.h"

/* The states are those of enum fix_state and enum episode_state. */
const struct retention approve_retention[] = {
    {"records",
     "SELECT coalesce(episode, id) FROM records AS it CROSS JOIN contents USING (position)"
     " WHERE kind = 'proposal' AND NOT EXISTS (SELECT 1 FROM sqlite_master WHERE name = 'fixes')",
     .reason = "waiting proposals"},
    {"fixes episodes",
     "SELECT coalesce(episode, id) FROM records AS it CROSS JOIN contents USING (position)"
     " WHERE kind = 'proposal'"
     " AND NOT EXISTS (SELECT 1 FROM fixes WHERE proposal = it.id AND state <> 0)"
     " AND NOT EXISTS (SELECT 1 FROM episodes WHERE id = it.episode AND state IN (2, 3))",
     .reason = "waiting proposals"},
    {"fixes",
     "SELECT coalesce(episode, id) FROM fixes JOIN records ON id = proposal"
     " WHERE state NOT IN (0, 1, 4)",
     .reason = "unverified fixes"},
    {"queued_presses",
     "SELECT coalesce(episode, id) FROM queued_presses JOIN records ON id = press",
     .reason = "waiting proposals"},
    /* An auditor asks for these long after the alerts around them have ceased to matter. */
    {"records",
     "WITH acts AS (SELECT id, episode, json_extract(line, '$.proposal') AS proposal FROM records"
     " INDEXED BY records_by_kind CROSS JOIN contents USING (position)"
     " WHERE kind IN ('approval', 'execution', 'verification', 'plan')"
     " AND (kind <> 'plan' OR json_extract(line, '$.report') <> '')"
     " AND at >= " RETENTION_FIX_TIME ")"
     " SELECT coalesce(episode, id) FROM acts UNION SELECT proposal FROM acts",
     .reason = "fixes younger than --keep-fixes"},
    {RETENTION_TRIM(endorsements, proposal, RECORD_IS_PRUNED("it.proposal"))},
    {RETENTION_TRIM(fixes, rowid, RECORD_IS_PRUNED("it.proposal"))},
    {0},
};
