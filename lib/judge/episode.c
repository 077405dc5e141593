#include "judge/episode.h"

#include "ledger/sql.h"

#define COLUMNS                                                                                    \
    "number, id, state, firing, ending, level, importance, started_at, opened_at, heard_at,"       \
    " closed_at, announced_at, quieted, acked, held_by, review_at, flap, settle_at, overruled"

/* The partial indexes hold open episodes alone (state 1), so they do not grow with history. */
static const char *const migrations[] = {
    "CREATE TABLE episodes (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, state INTEGER,"
    "  firing TEXT, ending TEXT, level INTEGER, importance INTEGER, started_at INTEGER,"
    "  opened_at INTEGER, heard_at INTEGER, closed_at INTEGER, announced_at INTEGER,"
    "  quieted INTEGER, acked INTEGER, held_by TEXT, review_at INTEGER, flap INTEGER,"
    "  settle_at INTEGER, overruled INTEGER, condition TEXT NOT NULL);"
    "CREATE INDEX episodes_by_condition ON episodes (condition);"
    "CREATE INDEX episodes_by_hearing ON episodes (heard_at) WHERE state = 1;"
    "CREATE INDEX episodes_by_review ON episodes (review_at) WHERE state = 1 AND review_at > 0;"
    "CREATE INDEX episodes_by_settling ON episodes (settle_at) WHERE state = 1 AND settle_at > 0;"
    "CREATE INDEX episodes_by_holder ON episodes (held_by) WHERE state = 1 AND held_by <> '';",
};

bool episodes_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"episodes", migrations, COUNT(migrations)};
    return ledger_require(ledger, &schema, error);
}

/* A window that never closes would otherwise keep every episode behind it open for ever. */
bool episode_is_put_off(const struct episode *episode) {
    return episode->held_by.text[0] != '\0' && clock_now() - episode->opened_at < 14 * DAY;
}

static enum level level_in(const struct rows *rows, int column) {
    const int64_t level = rows_integer(rows, column);
    return level >= LEVEL_INFO && level <= LEVEL_CRITICAL ? (enum level)level : LEVEL_MEDIUM;
}

static bool read_episode(struct rows *rows, struct episode *episode, struct error *error) {
    *episode = (struct episode){.state = EPISODE_UNKNOWN};
    if (rows_next(rows))
        *episode = (struct episode){.row = rows_integer(rows, 0),
                                    .id = id_from(rows_text(rows, 1)),
                                    .state = (enum episode_state)rows_integer(rows, 2),
                                    .firing = id_from(rows_text(rows, 3)),
                                    .ending = id_from(rows_text(rows, 4)),
                                    .level = level_in(rows, 5),
                                    .importance = level_in(rows, 6),
                                    .started_at = rows_integer(rows, 7),
                                    .opened_at = rows_integer(rows, 8),
                                    .heard_at = rows_integer(rows, 9),
                                    .closed_at = rows_integer(rows, 10),
                                    .announced_at = rows_integer(rows, 11),
                                    .quieted = rows_integer(rows, 12) != 0,
                                    .acked = rows_integer(rows, 13) != 0,
                                    .held_by = id_from(rows_text(rows, 14)),
                                    .review_at = rows_integer(rows, 15),
                                    .flap = (enum flap)rows_integer(rows, 16),
                                    .settle_at = rows_integer(rows, 17),
                                    .overruled = rows_integer(rows, 18) != 0};
    return rows_end(rows, error);
}

bool episode_load(struct ledger *ledger, const char *id, struct episode *episode,
                  struct error *error) {
    AUTO_ROWS rows = sql_query(ledger, "SELECT " COLUMNS " FROM episodes WHERE id = ?", "t", id);
    return read_episode(&rows, episode, error);
}

bool episode_load_latest(struct ledger *ledger, const char *condition, struct episode *episode,
                         struct error *error) {
    AUTO_ROWS rows = sql_query(
        ledger, "SELECT " COLUMNS " FROM episodes WHERE condition = ? ORDER BY number DESC LIMIT 1",
        "t", condition);
    return read_episode(&rows, episode, error);
}

bool episode_load_due(struct ledger *ledger, int64_t heard_before, struct episode *episode,
                      struct error *error) {
    AUTO_ROWS rows = sql_query(
        ledger,
        "SELECT " COLUMNS " FROM episodes WHERE state = 1 AND settle_at > 0 AND settle_at <= ?1"
        " UNION ALL SELECT " COLUMNS " FROM episodes WHERE state = 1 AND heard_at <= ?2"
        " UNION ALL SELECT " COLUMNS
        " FROM episodes WHERE state = 1 AND review_at > 0 AND review_at <= ?1"
        " LIMIT 1",
        "ii", clock_now(), heard_before);
    return read_episode(&rows, episode, error);
}

#define SETTLES_LATER " WHERE state = 1 AND settle_at > ?1 AND settle_at > 0"

/* Looked for first, since there is seldom any and a write would take the turn. */
bool episodes_settle_by(struct ledger *ledger, int64_t latest, struct error *error) {
    AUTO_ROWS rows = sql_query(ledger, "SELECT 1 FROM episodes" SETTLES_LATER, "i", latest);
    const bool any = rows_next(&rows);
    return rows_end(&rows, error) &&
           (!any || sql_write(ledger, error, "UPDATE episodes SET settle_at = ?1" SETTLES_LATER,
                              "i", latest));
}

struct id episode_condition(const char *source, const char *fingerprint) {
    struct id condition = id_from(digest_hex(digest_of_pair(source, fingerprint)).text);
    condition.text[32] = '\0';
    return condition;
}

bool episode_save(struct ledger *ledger, const struct episode *episode, const char *condition,
                  struct error *error) {
    static const char insert[] = "INSERT INTO episodes VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?,"
                                 " ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    static const char update[] =
        "UPDATE episodes SET state = ?3, firing = ?4, ending = ?5, level = ?6, importance = ?7,"
        " started_at = ?8, heard_at = ?10, closed_at = ?11, announced_at = ?12, quieted = ?13,"
        " acked = ?14, held_by = ?15, review_at = ?16, flap = ?17, settle_at = ?18,"
        " overruled = ?19 WHERE number = ?1";
    return sql_write(ledger, error, episode->row == 0 ? insert : update,
                     episode->row == 0 ? "itittiiiiiiiiitiiiit" : "itittiiiiiiiiitiiii",
                     episode->row, episode->id.text, (int64_t)episode->state, episode->firing.text,
                     episode->ending.text, (int64_t)episode->level, (int64_t)episode->importance,
                     episode->started_at, episode->opened_at, episode->heard_at, episode->closed_at,
                     episode->announced_at, (int64_t)episode->quieted, (int64_t)episode->acked,
                     episode->held_by.text, episode->review_at, (int64_t)episode->flap,
                     episode->settle_at, (int64_t)episode->overruled, condition);
}

bool episodes_count_since(struct ledger *ledger, const char *condition, int64_t since,
                          int64_t *count, struct error *error) {
    AUTO_ROWS rows =
        sql_query(ledger, "SELECT opened_at FROM episodes WHERE condition = ? ORDER BY number DESC",
                  "t", condition);
    for (*count = 0; rows_next(&rows) && rows_integer(&rows, 0) > since;)
        ++*count;
    return rows_end(&rows, error);
}

bool episodes_list_open(struct ledger *ledger, struct list *ids, struct error *error) {
    AUTO_ROWS rows =
        sql_query(ledger, "SELECT id FROM episodes WHERE state = 1 ORDER BY heard_at", "");
    while (rows_next(&rows))
        list_add(ids, rows_text(&rows, 0));
    return rows_end(&rows, error);
}

bool episodes_release(struct ledger *ledger, const char *holder, struct error *error) {
    return sql_write(
        ledger, error,
        "UPDATE episodes SET review_at = ? WHERE state = 1 AND held_by <> '' AND held_by = ?", "it",
        clock_now(), holder);
}
