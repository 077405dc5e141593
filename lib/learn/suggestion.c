#include "learn/suggestion.h"

#include "base/replace.h"
#include "base/text.h"
#include "learn/notes.h"
#include "ledger/sql.h"
#include "ledger/store.h"

#define FACT_LIFE (30 * DAY)

enum { DEFAULT_ROOM = 50, MOST_FACTS = 20, TARGET_LENGTH = 12, SHORTEST_TARGET = 4 };

/* The text is here as well as in its record, which may be pruned while it waits. */
static const char *const migrations[] = {
    "CREATE TABLE suggestions (role TEXT NOT NULL, gist TEXT NOT NULL, state TEXT NOT NULL,"
    "  times INTEGER NOT NULL, heard_at INTEGER NOT NULL, record TEXT NOT NULL,"
    "  UNIQUE (role, gist));"
    "CREATE INDEX suggestions_by_state ON suggestions (state);",
};

bool suggestions_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"suggestions", migrations, COUNT(migrations)};
    return ledger_require(ledger, &schema, error);
}

int64_t suggestions_room(const struct config *config) {
    return config_number(config_find(config, "memory", ""), "suggestions", DEFAULT_ROOM);
}

/* Worked out from the text each time, so that a target can stand only for what was shown. */
static void set_digest(json_t *suggestion) {
    struct digest_text digest =
        digest_hex(digest_of_pair(field_text(suggestion, "role"), field_text(suggestion, "text")));
    field_set_text(suggestion, "digest", digest.text);
    digest.text[TARGET_LENGTH] = '\0';
    field_set_text(suggestion, "target", digest.text);
}

bool suggestion_offer(struct ledger *ledger, const struct config *config, json_t *suggestion,
                      bool *taken, struct error *error) {
    const char *role = field_text(suggestion, "role"), *state = field_text(suggestion, "state");
    const int64_t room = text_is(state, "filed") ? MOST_FACTS : suggestions_room(config);
    set_digest(suggestion);
    AUTO_FREE char *gist = notes_gist(field_text(suggestion, "text"));
    AUTO_FREE char *line = tree_text(suggestion);
    /* What was accepted and has since been taken out of the file stays out. */
    if (!sql_write(ledger, error, "DELETE FROM suggestions WHERE state = 'filed' AND heard_at <= ?",
                   "i", clock_now() - FACT_LIFE) ||
        !sql_write(
            ledger, error,
            "UPDATE suggestions SET times = times + 1, heard_at = iif(state = ?, ?, heard_at)"
            " WHERE role = ? AND gist = ?",
            "titt", state, clock_now(), role, gist) ||
        !sql_write(
            ledger, error,
            "INSERT OR IGNORE INTO suggestions SELECT ?1, ?2, ?3, 1, ?4, ?5 WHERE ?6 > (SELECT"
            " count(*) FROM suggestions WHERE state = ?3 AND (role = ?1 OR ?3 <> 'filed'))",
            "tttiti", role, gist, state, clock_now(), line, room))
        return false;
    *taken = sql_changes(ledger) > 0;
    return !*taken || store_tree(ledger, suggestion, error);
}

bool suggestions_list(struct ledger *ledger, json_t *suggestions, struct error *error) {
    if (!suggestions_prepare(ledger, error))
        return false;
    AUTO_ROWS rows = sql_query(ledger,
                               "SELECT record, times FROM suggestions WHERE state = 'waiting'"
                               " OR state = 'filed' AND heard_at > ? ORDER BY rowid",
                               "i", clock_now() - FACT_LIFE);
    while (rows_next(&rows)) {
        json_t *suggestion = tree_parse(rows_text(&rows, 0));
        set_digest(suggestion);
        field_set_integer(suggestion, "times", rows_integer(&rows, 1));
        json_array_append_new(suggestions, suggestion);
    }
    return rows_end(&rows, error);
}

bool suggestions_filed(struct ledger *ledger, const char *role, struct list *facts,
                       struct error *error) {
    json_auto_t *suggestions = json_array();
    const json_t *suggestion;
    size_t i;
    if (!suggestions_list(ledger, suggestions, error))
        return false;
    json_array_foreach (suggestions, i, suggestion) {
        if (field_is(suggestion, "state", "filed") && text_is(field_text(suggestion, "role"), role))
            list_add(facts, field_text(suggestion, "text"));
    }
    return true;
}

/* Takes the turn first, so that two people do not write one file at once. */
static bool find(struct ledger *ledger, const char *target, const char *digest, json_t **found,
                 struct error *error) {
    json_auto_t *suggestions = json_array();
    json_t *suggestion;
    size_t i;
    if (!ledger_begin(ledger, error) || !suggestions_list(ledger, suggestions, error))
        return false;
    json_array_foreach (suggestions, i, suggestion) {
        if (strlen(target) < SHORTEST_TARGET ||
            !text_starts(field_text(suggestion, "digest"), target))
            continue;
        if (*found != NULL)
            return fail(error, EX_DATAERR, "\"%s\" begins the ids of several suggestions", target);
        *found = json_incref(suggestion);
    }
    if (*found == NULL)
        return fail(error, EX_NOINPUT, "no suggestion \"%s\" is waiting", target);
    return digest == NULL || field_is(*found, "digest", digest) ||
           fail(error, EX_DATAERR, "the suggestion is not the one that was shown");
}

static bool settle(const struct reviser *reviser, const json_t *suggestion, const char *state,
                   const char *action, struct error *error) {
    AUTO_FREE char *gist = notes_gist(field_text(suggestion, "text"));
    return sql_write(reviser->ledger, error,
                     "UPDATE suggestions SET state = ?, record = '' WHERE role = ? AND gist = ?",
                     "ttt", state, field_text(suggestion, "role"), gist) &&
           revision_record(reviser, action, field_text(suggestion, "target"), suggestion, error);
}

/* A line that is there already is not added, so a crash before the commit does no harm. */
static bool add_to_memory(const struct config *config, json_t *suggestion, struct error *error) {
    const char *role = field_text(suggestion, "role");
    AUTO_FREE char *path = notes_memory_path(config, role);
    AUTO_BUFFER memory = {0};
    AUTO_BUFFER line = {0};
    text_add_visible(&line, field_text(suggestion, "text"));
    field_set_text(suggestion, "path", path);
    if (!notes_read_memory(config, role, &memory, error))
        return false;
    if (notes_hold(buffer_text(&memory), buffer_text(&line)))
        return true;
    const char *ending = strstr(buffer_text(&memory), "\r\n") != NULL ? "\r\n" : "\n";
    const bool open_line = memory.length > 0 && memory.data[memory.length - 1] != '\n';
    buffer_printf(&memory, "%s- %s%s", open_line ? ending : "", buffer_text(&line), ending);
    if (memory.length > NOTES_LIMIT)
        return fail(error, EX_CANTCREAT, "%s would pass its limit of %d bytes: shorten it first",
                    path, NOTES_LIMIT);
    return file_replace(path, &memory, error);
}

bool suggestion_accept(const struct reviser *reviser, const char *target, const char *digest,
                       struct error *error) {
    json_auto_t *suggestion = NULL;
    return find(reviser->ledger, target, digest, &suggestion, error) &&
           add_to_memory(reviser->config, suggestion, error) &&
           settle(reviser, suggestion, "accepted", "accept-suggestion", error);
}

bool suggestion_drop(const struct reviser *reviser, const char *target, const char *digest,
                     struct error *error) {
    json_auto_t *suggestion = NULL;
    return find(reviser->ledger, target, digest, &suggestion, error) &&
           settle(reviser, suggestion, "dropped", "drop-suggestion", error);
}
