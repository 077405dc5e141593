#include "judge/episode.h"

#include "ledger/sql.h"

#define SELECT_EPISODE                                                                             \
    "SELECT rowid, id, state, level, opened_at, heard_at, firing, ending FROM episodes "

static const char *const migrations[] = {
    "CREATE TABLE episodes (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,"
    "  source TEXT NOT NULL, fingerprint TEXT NOT NULL, state INTEGER NOT NULL,"
    "  level TEXT NOT NULL, opened_at INTEGER NOT NULL, heard_at INTEGER NOT NULL,"
    "  firing TEXT NOT NULL, ending TEXT NOT NULL);"
    "CREATE INDEX episodes_by_condition ON episodes (fingerprint, source);",
};

bool episodes_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"episodes", migrations, COUNT(migrations)};
    return ledger_require(ledger, &schema, error);
}

static bool read_episode(struct rows *rows, struct episode *episode, struct error *error) {
    *episode = (struct episode){.state = EPISODE_UNKNOWN};
    if (rows_next(rows))
        *episode = (struct episode){.row = rows_integer(rows, 0),
                                    .id = id_from(rows_text(rows, 1)),
                                    .state = (enum episode_state)rows_integer(rows, 2),
                                    .level = level_from_name(rows_text(rows, 3), LEVEL_MEDIUM),
                                    .opened_at = rows_integer(rows, 4),
                                    .heard_at = rows_integer(rows, 5),
                                    .firing = id_from(rows_text(rows, 6)),
                                    .ending = id_from(rows_text(rows, 7))};
    return rows_end(rows, error);
}

bool episode_load(struct ledger *ledger, const char *id, struct episode *episode,
                  struct error *error) {
    AUTO_ROWS rows = sql_query(ledger, SELECT_EPISODE "WHERE id = ?", "t", id);
    return read_episode(&rows, episode, error);
}

bool episode_load_latest(struct ledger *ledger, const char *source, const char *fingerprint,
                         struct episode *episode, struct error *error) {
    AUTO_ROWS rows = sql_query(
        ledger, SELECT_EPISODE "WHERE fingerprint = ? AND source = ? ORDER BY rowid DESC LIMIT 1",
        "tt", fingerprint, source);
    return read_episode(&rows, episode, error);
}

bool episode_save(struct ledger *ledger, struct episode *episode, const char *source,
                  const char *fingerprint, struct error *error) {
    if (episode->row != 0)
        return sql_write(ledger, error,
                         "UPDATE episodes SET state = ?, level = ?, heard_at = ?, firing = ?,"
                         " ending = ? WHERE rowid = ?",
                         "ititti", (int64_t)episode->state, level_name(episode->level),
                         episode->heard_at, episode->firing.text, episode->ending.text,
                         episode->row);
    return sql_write(ledger, error, "INSERT INTO episodes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                     "tttitiitt", episode->id.text, source, fingerprint, (int64_t)episode->state,
                     level_name(episode->level), episode->opened_at, episode->heard_at,
                     episode->firing.text, episode->ending.text);
}
