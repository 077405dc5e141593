#include "judge/judged.h"

#include "ledger/query.h"
#include "ledger/sql.h"
#include "ledger/store.h"

/* Records never change, so an event that was stored before it was judged is finished here. */
static const char *const migrations[] = {
    "CREATE TABLE late_verdicts (event TEXT PRIMARY KEY, line TEXT NOT NULL);",
};

bool judged_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"judge", migrations, COUNT(migrations)};
    return episodes_prepare(ledger, error) && ledger_require(ledger, &schema, error);
}

/* Adds the line that an event got when it was judged, or nothing if it has not been. */
static bool judged_recall(struct ledger *ledger, const char *id, struct buffer *line,
                          struct error *error) {
    int64_t position;
    if (!store_position(ledger, id, &position, error) ||
        (position > 0 && !store_load_line(ledger, "event", id, line, error)))
        return false;
    AUTO_SCANNER scanner = {0};
    if (position == 0 || (scan_whole(&scanner, buffer_text(line), line->length) == NULL &&
                          node_get(scanner.nodes, "verdict") != NULL))
        return true;
    buffer_clear(line);
    AUTO_ROWS rows = sql_query(ledger, "SELECT line FROM late_verdicts WHERE event = ?", "t", id);
    if (rows_next(&rows))
        buffer_add_text(line, rows_text(&rows, 0));
    return rows_end(&rows, error);
}

bool judged_recall_event(struct ledger *ledger, const struct record *event, struct buffer *line,
                         struct error *error) {
    bool pruned = false;
    if (!judged_recall(ledger, event->id.text, line, error) ||
        (line->length == 0 && !store_is_pruned(ledger, event->id.text, &pruned, error)))
        return false;
    if (pruned) {
        json_auto_t *changes = json_pack("{s:n, s:s}", "episode", "held", "pruned");
        record_amend(line, event, changes);
    }
    return true;
}

bool judged_load(struct ledger *ledger, const char *id, json_t **event, struct error *error) {
    AUTO_BUFFER line = {0};
    if (!store_load(ledger, "event", id, event, error))
        return false;
    if (json_object_get(*event, "verdict") != NULL)
        return true;
    json_decref(*event);
    *event = NULL;
    if (!judged_recall(ledger, id, &line, error))
        return false;
    *event = tree_parse(buffer_text(&line));
    return true;
}

bool judged_keep(struct ledger *ledger, const char *id, const struct buffer *line,
                 struct error *error) {
    int64_t position;
    return store_position(ledger, id, &position, error) &&
           (position > 0 ? sql_write(ledger, error, "INSERT INTO late_verdicts VALUES (?, ?)", "tt",
                                     id, line->data)
                         : store_line(ledger, line->data, line->length, error));
}

bool judged_each_open(struct ledger *ledger, episode_visitor *visit, void *context,
                      struct error *error) {
    AUTO_LIST ids = {0};
    bool visited = episodes_list_open(ledger, &ids, error);
    for (size_t i = 0; visited && i < ids.count; i++) {
        struct episode episode;
        json_auto_t *firing = NULL;
        visited = episode_load(ledger, ids.items[i], &episode, error) &&
                  judged_load(ledger, episode.firing.text, &firing, error) &&
                  (firing == NULL || visit(context, &episode, firing, error));
    }
    return visited;
}

bool judged_find_episode(struct ledger *ledger, const char *typed, struct episode *episode,
                         json_t **firing, struct error *error) {
    struct id id, owner;
    if (!query_resolve(ledger, NULL, typed, &id, error) ||
        !query_episode_of(ledger, id.text, &owner, error) ||
        !episode_load(ledger, owner.text[0] != '\0' ? owner.text : id.text, episode, error) ||
        !judged_load(ledger, episode->firing.text, firing, error))
        return false;
    return *firing != NULL ||
           fail(error, EX_NOINPUT, "%s belongs to no episode that fired", id.text);
}
