#include "run/survey.h"

#include "ledger/query.h"
#include "ledger/sql.h"

bool survey_run_of(struct ledger *ledger, const char *episode, enum survey_run *run,
                   struct error *error) {
    bool cases, runs;
    *run = SURVEY_NO_RUN;
    if (!query_has_table(ledger, "case_members", &cases, error) ||
        !query_has_table(ledger, "runs", &runs, error))
        return false;
    if (!cases || !runs)
        return true;
    AUTO_ROWS rows = sql_query(ledger,
                               "SELECT attempts FROM case_members JOIN runs USING (thread)"
                               " WHERE episode = ? AND open ORDER BY number LIMIT 1",
                               "t", episode);
    if (rows_next(&rows))
        *run = rows_integer(&rows, 0) > 0 ? SURVEY_STARTED : SURVEY_QUEUED;
    return rows_end(&rows, error);
}
