#include "ledger/pruned.h"

#include "ledger/sql.h"
#include "json/field.h"

static int64_t bound(const json_t *range, size_t which) {
    return json_integer_value(json_array_get(range, which));
}

/* Each entry is hashed with the digest so far, and with its types, which a search depends on. */
bool pruned_digest(struct ledger *ledger, const json_t *ranges, struct digest_text *digest,
                   struct error *error) {
    struct digest sum = {0};
    AUTO_BUFFER text = {0};
    for (size_t i = 0; i < json_array_size(ranges); i++) {
        const json_t *range = json_array_get(ranges, i);
        AUTO_ROWS rows =
            sql_query(ledger,
                      "SELECT position, id, kind, at, episode, cause, fed, typeof(id) ||"
                      " typeof(kind) || typeof(at) || typeof(episode) || typeof(cause)"
                      " FROM records WHERE position BETWEEN ? AND ? ORDER BY position",
                      "ii", bound(range, 0), bound(range, 1));
        while (rows_next(&rows)) {
            buffer_clear(&text);
            buffer_add(&text, sum.bytes, sizeof sum.bytes);
            for (int column = 0; column < 8; column++) {
                size_t length;
                const void *bytes = rows_bytes(&rows, column, &length);
                buffer_printf(&text, "%zu:", length);
                buffer_add(&text, bytes, length);
            }
            sum = digest_of(text.data, text.length);
        }
        if (!rows_end(&rows, error))
            return false;
    }
    *digest = digest_hex(sum);
    return true;
}

void pruned_memo_release(struct pruned_memo *memo) {
    json_decref(memo->record);
    *memo = (struct pruned_memo){0};
}

/* Whether its line is what the chain has is left to the walk, which comes to it later. */
static bool recall(struct ledger *ledger, struct pruned_memo *memo, int64_t position,
                   struct error *error) {
    if (position == memo->position)
        return true;
    pruned_memo_release(memo);
    AUTO_ROWS rows = sql_query(
        ledger, "SELECT line FROM records JOIN contents USING (position) WHERE position = ?", "i",
        position);
    memo->position = position;
    memo->record = rows_next(&rows) ? tree_parse(rows_text(&rows, 0)) : NULL;
    struct digest_text digest;
    if (!rows_end(&rows, error) ||
        !pruned_digest(ledger, json_object_get(memo->record, "ranges"), &digest, error))
        return false;
    memo->sound = field_is(memo->record, "index", digest.text);
    return true;
}

bool pruned_lists(const json_t *record, int64_t position) {
    const json_t *ranges = json_object_get(record, "ranges");
    for (size_t i = 0; i < json_array_size(ranges); i++) {
        const json_t *range = json_array_get(ranges, i);
        if (bound(range, 0) <= position && position <= bound(range, 1))
            return true;
    }
    return false;
}

bool pruned_account(struct ledger *ledger, struct pruned_memo *memo, int64_t position,
                    const char *at, const char **fault, struct error *error) {
    AUTO_ROWS rows = sql_query(
        ledger, "SELECT record FROM prunings WHERE first <= ? ORDER BY first DESC LIMIT 1", "i",
        position);
    const int64_t by = rows_next(&rows) ? rows_integer(&rows, 0) : 0;
    if (!rows_end(&rows, error) || !recall(ledger, memo, by, error))
        return false;
    *fault = NULL;
    if (by <= position || !field_is(memo->record, "kind", PRUNE_KIND) ||
        !pruned_lists(memo->record, position))
        *fault = "its contents were removed, and no prune record accounts for that";
    else if (!memo->sound)
        *fault = "its entry in the index, or that of another pruned with it, was changed";
    else if (strcmp(at, field_text(memo->record, "before")) >= 0)
        *fault = "it is newer than its prune record allows";
    return true;
}
