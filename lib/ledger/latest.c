#include "ledger/latest.h"

#include "ledger/sql.h"
#include "json/field.h"

bool latest_in_episode(struct ledger *ledger, const char *episode, const char *kind,
                       json_t **record, struct error *error) {
    AUTO_ROWS rows = sql_query(ledger,
                               "SELECT line FROM records JOIN contents USING (position)"
                               " WHERE episode = ? AND kind = ? ORDER BY position DESC LIMIT 1",
                               "tt", episode, kind);
    *record = rows_next(&rows) ? tree_parse(rows_text(&rows, 0)) : NULL;
    return rows_end(&rows, error);
}
