#include "judge/standing.h"

#include "judge/judge.h"
#include "judge/ruling.h"
#include "ledger/sql.h"
#include "ledger/store.h"

bool standing_ruling(struct ledger *ledger, const json_t *event, json_t **ruling,
                     struct error *error) {
    const struct id condition = judge_condition(event);
    if (!rulings_prepare(ledger, error))
        return false;
    AUTO_ROWS rows = sql_query(ledger,
                               "SELECT record FROM episodes JOIN rulings ON episode = episodes.id"
                               " WHERE condition = ? ORDER BY inferred, number DESC LIMIT 1",
                               "t", condition.text);
    const struct id id = id_from(rows_next(&rows) ? rows_text(&rows, 0) : NULL);
    return rows_end(&rows, error) && store_load(ledger, "ruling", id.text, ruling, error);
}
