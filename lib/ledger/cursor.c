#include "ledger/cursor.h"

#include "ledger/handle.h"
#include "ledger/sql.h"
#include "json/emit.h"

bool cursor_read(struct ledger *ledger, const char *name, int64_t *position, struct error *error) {
    AUTO_ROWS rows = sql_query(
        ledger, "SELECT position FROM cursors JOIN records USING (position, link) WHERE name = ?",
        "t", name);
    *position = rows_next(&rows) ? rows_integer(&rows, 0) : 0;
    return rows_end(&rows, error);
}

bool cursor_check_owner(struct ledger *ledger, const char *name, const char *config,
                        struct error *error) {
    AUTO_ROWS rows = sql_query(ledger, "SELECT config FROM cursors WHERE name = ?", "t", name);
    if (*config == '\0' && rows_next(&rows) && *rows_text(&rows, 0) != '\0')
        return fail(
            error, EX_CONFIG,
            "no configuration was found, and the cursor \"%s\" was last run with %s; give -c", name,
            rows_text(&rows, 0));
    return rows_end(&rows, error);
}

/* The chain's link at a position is found in no other ledger, so a mark carries it as its proof. */
static bool read_link(struct ledger *ledger, int64_t position, struct id *link,
                      struct error *error) {
    AUTO_ROWS rows =
        sql_query(ledger, "SELECT lower(hex(link)) FROM records WHERE position = ?", "i", position);
    *link = id_from(rows_next(&rows) ? rows_text(&rows, 0) : NULL);
    return rows_end(&rows, error);
}

bool cursor_add_mark(struct ledger *ledger, struct buffer *out, const char *name, int64_t position,
                     enum mark_type type, struct error *error) {
    struct id link;
    if (!read_link(ledger, position, &link, error))
        return false;
    static const char *const endings[] = {[MARK_CAUGHT_UP] = "}\n",
                                          [MARK_BEHIND] = ",\"behind\":true}\n",
                                          [MARK_LAST] = ",\"last\":true}\n"};
    record_begin(out, "mark", id_fresh().text, clock_now());
    emit_integer(out, "position", position);
    if (name != NULL) {
        emit_text(out, "cursor", name);
        emit_text(out, "link", link.text);
    }
    buffer_add_text(out, endings[type]);
    return true;
}

bool cursor_follow_mark(struct ledger *ledger, const struct record *record, const char *config,
                        struct error *error) {
    json_auto_t *mark = tree_from_node(record->root);
    const char *name = field_text(mark, "cursor");
    const int64_t position = field_integer(mark, "position");
    int64_t current;
    struct id link;
    if (*name == '\0')
        return true;
    if (!cursor_read(ledger, name, &current, error) || !read_link(ledger, position, &link, error))
        return false;
    if (position <= current || link.text[0] == '\0' || !field_is(mark, "link", link.text))
        return true;
    if (!sql_write(ledger, error,
                   "REPLACE INTO cursors SELECT ?1, position, link, ?3 FROM records"
                   " WHERE position = ?2 AND NOT EXISTS (SELECT 1 FROM cursors"
                   " JOIN records USING (position, link) WHERE name = ?1 AND position > ?2)",
                   "tit", name, position, config))
        return false;
    ledger->has_news = true;
    return true;
}
