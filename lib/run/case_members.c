/* The tables of cases, and reading them: apart, so that a reader links no model and no engine. */
#include "run/case.h"

#include "ledger/sql.h"
#include "json/field.h"

enum { MOST_EVENTS = 21, MOST_EPISODES = 1000 };

static const char *const migrations[] = {
    "CREATE TABLE cases (thread TEXT PRIMARY KEY, family BLOB NOT NULL, subject BLOB NOT NULL,"
    "  opened_at INTEGER NOT NULL, open INTEGER NOT NULL);"
    "CREATE INDEX cases_by_family ON cases (family, opened_at);"
    "CREATE INDEX cases_open ON cases (family) WHERE open;"
    "CREATE TABLE case_members (episode TEXT PRIMARY KEY, thread TEXT NOT NULL,"
    "  fingerprint TEXT NOT NULL, firing INTEGER NOT NULL, event TEXT);"
    "CREATE INDEX case_members_by_thread ON case_members (thread, fingerprint);"
    "CREATE INDEX case_members_firing ON case_members (thread) WHERE firing;",
};

void members_release(struct members *members) {
    json_decref(members->episodes);
    json_decref(members->events);
}

bool cases_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"cases", migrations, COUNT(migrations)};
    return queue_prepare(ledger, error) && ledger_require(ledger, &schema, error);
}

bool case_members(const struct queue *queue, const char *thread, struct members *members,
                  struct error *error) {
    *members = (struct members){.episodes = json_array(), .events = json_array()};
    AUTO_ROWS rows =
        sql_query(queue->ledger,
                  "SELECT episode, firing, event FROM case_members WHERE thread = ? ORDER BY rowid",
                  "t", thread);
    while (rows_next(&rows)) {
        const bool firing = rows_integer(&rows, 1) != 0;
        if (members->count++ < MOST_EPISODES)
            json_array_append_new(members->episodes, tree_string(rows_text(&rows, 0)));
        if (firing && members->firing++ < MOST_EVENTS && *rows_text(&rows, 2) != '\0')
            json_array_append_new(members->events, tree_parse(rows_text(&rows, 2)));
    }
    return rows_end(&rows, error);
}
