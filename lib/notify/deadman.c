#include "notify/deadman.h"

/* Under cron's minute, so that a sweep that comes a little early is not skipped. */
#define SHORTEST_GAP (45 * SECOND)
#define TIMEOUT (10 * SECOND)

static const struct config_section *settings(const struct outbox *outbox) {
    return config_find(outbox->config, "notify", "");
}

bool deadman_is_due(const struct outbox *outbox, bool *due, struct error *error) {
    *due = outbox->config->fault == NULL &&
           config_next_value(settings(outbox), "dead-man", NULL) != NULL;
    if (!*due)
        return true;
    AUTO_ROWS rows =
        sql_query(outbox->ledger, "SELECT 1 FROM pings WHERE config = ? AND at > ? AND at <= ?",
                  "tii", outbox->config->path, clock_now() - SHORTEST_GAP, clock_now());
    *due = !rows_next(&rows);
    return rows_end(&rows, error);
}

/* A card that failed counts until a fallback has it, and a dead one until someone has been told. */
static bool is_healthy(const struct outbox *outbox, bool *healthy, struct error *error) {
    AUTO_ROWS rows = sql_query(outbox->ledger,
                               "SELECT 1 FROM outbox WHERE config = ? AND (state = 'parked'"
                               " OR (state <> 'dead' AND attempts > 0 AND NOT passed_on)) LIMIT 1",
                               "t", outbox->config->path);
    *healthy = !rows_next(&rows);
    return rows_end(&rows, error);
}

static void ping(const struct outbox *outbox, struct client *client) {
    AUTO_LIST urls = {0};
    struct error unreadable;
    if (!config_secrets(settings(outbox), "dead-man", &urls, &unreadable)) {
        complain("%s", unreadable.message);
        return;
    }
    const struct list headers = {0};
    const struct request request = {
        .url = urls.items[0], .headers = &headers, .body = "", .timeout = TIMEOUT};
    AUTO_REPLY reply = {0};
    client_post(client, &request, &reply);
    if (reply.status == 0)
        complain("dead-man: %s", reply.failure);
    else if (reply.status < 200 || reply.status >= 300)
        complain("dead-man: HTTP %ld", reply.status);
}

bool deadman_ping(const struct outbox *outbox, struct client *client, struct error *error) {
    bool due, healthy = false;
    if (!deadman_is_due(outbox, &due, error) || (due && !is_healthy(outbox, &healthy, error)))
        return false;
    /* Asked again in turn, since pipelines may end together. */
    if (healthy && (!ledger_begin(outbox->ledger, error) || !deadman_is_due(outbox, &due, error) ||
                    (due && !sql_write(outbox->ledger, error, "REPLACE INTO pings VALUES (?, ?)",
                                       "ti", outbox->config->path, clock_now())) ||
                    !ledger_commit(outbox->ledger, error)))
        return false;
    if (healthy && due)
        ping(outbox, client);
    return true;
}
