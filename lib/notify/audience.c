#include "notify/audience.h"

#include "base/text.h"
#include "notify/route.h"
#include "json/field.h"

#define KEPT_FOR (30 * DAY)

bool audience_join(const struct outbox *outbox, const char *episode, const char *channel,
                   const char *topic, struct error *error) {
    return *episode == '\0' ||
           sql_write(outbox->ledger, error,
                     "INSERT OR IGNORE INTO audiences VALUES (?, ?, ?, ?, NULL, NULL)", "tttt",
                     episode, outbox->config->path, channel, topic);
}

bool audience_add(const struct outbox *outbox, const char *episode, json_t *addresses,
                  struct error *error) {
    const bool has_channels = config_next(outbox->config, "channel", NULL) != NULL;
    AUTO_ROWS rows = sql_query(
        outbox->ledger, "SELECT channel, topic FROM audiences WHERE episode = ? AND config = ?",
        "tt", episode, outbox->config->path);
    while (rows_next(&rows)) {
        const char *channel = rows_text(&rows, 0);
        const bool stands = text_is(channel, STDERR_CHANNEL)
                                ? !has_channels
                                : text_is(channel, NO_CHANNEL) || outbox_knows(outbox, channel);
        if (stands && json_object_get(addresses, channel) == NULL)
            field_set_text(addresses, channel, rows_text(&rows, 1));
    }
    return rows_end(&rows, error);
}

bool audience_set_thread(const struct outbox *outbox, const char *episode, const char *channel,
                         const char *message, struct error *error) {
    return sql_write(
        outbox->ledger, error,
        "UPDATE audiences SET thread = ? WHERE episode = ? AND config = ? AND channel = ?", "tttt",
        message, episode, outbox->config->path, channel);
}

bool audience_find_thread(const struct outbox *outbox, const char *episode, const char *channel,
                          struct buffer *message, struct error *error) {
    AUTO_ROWS rows =
        sql_query(outbox->ledger,
                  "SELECT thread FROM audiences WHERE episode = ? AND config = ? AND channel = ?",
                  "ttt", episode, outbox->config->path, channel);
    if (rows_next(&rows))
        buffer_add_text(message, rows_text(&rows, 0));
    return rows_end(&rows, error);
}

/* Each ending clears away a few old ones, which keeps up without ever holding the turn for long. */
bool audience_end(const struct outbox *outbox, const char *episode, struct error *error) {
    return sql_write(outbox->ledger, error,
                     "UPDATE audiences SET ended_at = ? WHERE episode = ? AND config = ?", "itt",
                     clock_now(), episode, outbox->config->path) &&
           sql_write(outbox->ledger, error,
                     "DELETE FROM audiences WHERE episode IN"
                     " (SELECT episode FROM audiences WHERE ended_at < ? LIMIT 8)",
                     "i", clock_now() - KEPT_FOR);
}

bool audience_has_ended(const struct outbox *outbox, const char *episode, bool *ended,
                        struct error *error) {
    AUTO_ROWS rows = sql_query(
        outbox->ledger,
        "SELECT 1 FROM audiences WHERE episode = ? AND config = ? AND ended_at IS NOT NULL", "tt",
        episode, outbox->config->path);
    *ended = rows_next(&rows);
    return rows_end(&rows, error);
}
