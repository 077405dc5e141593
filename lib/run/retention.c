#include "run/retention.h"

/* A case's report belongs to its first episode, and so that one stays for as long as any other. */
#define FIRST_EPISODES_OF_CASES                                                                    \
    "SELECT report.episode FROM case_members AS member"                                            \
    " JOIN records AS report ON report.id = member.thread WHERE report.episode <> member.episode"

const struct retention run_retention[] = {
    {"runs case_members",
     "SELECT episode FROM case_members WHERE thread IN (SELECT thread FROM runs WHERE open)",
     .reason = "queued runs"},
    {"case_members episodes",
     FIRST_EPISODES_OF_CASES " AND member.episode IN (SELECT id FROM episodes WHERE state = 1)",
     .reason = "open episodes"},
    {"case_members",
     FIRST_EPISODES_OF_CASES " AND (SELECT at FROM records WHERE episode = member.episode"
                             " ORDER BY position DESC LIMIT 1) >= " RETENTION_TIME,
     .reason = "episodes that went on"},
    {RETENTION_TRIM(case_members, rowid, RECORD_IS_PRUNED("it.thread"))},
    {RETENTION_TRIM(cases, rowid, RECORD_IS_PRUNED("it.thread"))},
    {RETENTION_TRIM(runs, number, "NOT open AND " RECORD_IS_PRUNED("it.id"))},
    {0},
};
