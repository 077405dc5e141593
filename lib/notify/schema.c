/* The notifier's tables. config is the path of the file under which a row was made. */
#include "notify/outbox.h"

static const char *const migrations[] = {
    "CREATE TABLE outbox (number INTEGER PRIMARY KEY, delivery TEXT NOT NULL UNIQUE,"
    "  config TEXT NOT NULL, channel TEXT NOT NULL, episode TEXT NOT NULL,"
    "  failing_since INTEGER, due INTEGER NOT NULL, attempts INTEGER NOT NULL, card TEXT NOT NULL);"
    "CREATE INDEX outbox_by_channel ON outbox (config, channel);"
    "CREATE INDEX outbox_by_episode ON outbox (episode, channel);"
    "CREATE TABLE channel_pauses (config TEXT NOT NULL, channel TEXT NOT NULL,"
    "  until INTEGER NOT NULL, PRIMARY KEY (config, channel)) WITHOUT ROWID;",

    /* turn orders a channel's cards: criticals, the rest, and last those that it has choked on. */
    "ALTER TABLE outbox ADD state TEXT NOT NULL DEFAULT 'waiting';"
    "ALTER TABLE outbox ADD kind TEXT NOT NULL DEFAULT '';"
    "ALTER TABLE outbox ADD topic TEXT NOT NULL DEFAULT '';"
    "ALTER TABLE outbox ADD turn INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE outbox ADD queued_at INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE outbox ADD passed_on INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE outbox ADD error TEXT NOT NULL DEFAULT '';"
    "CREATE INDEX outbox_by_turn ON outbox (config, channel, state, turn);"
    "CREATE INDEX outbox_by_topic ON outbox (config, channel, topic) WHERE state = 'folded';"
    "ALTER TABLE channel_pauses ADD failures INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE channel_pauses ADD failing_since INTEGER;"
    "ALTER TABLE channel_pauses ADD alarmed INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE channel_pauses ADD error TEXT NOT NULL DEFAULT '';"
    /* An id for each record that has had its card under a configuration. */
    "CREATE TABLE carded (id TEXT PRIMARY KEY) WITHOUT ROWID;"
    "CREATE TABLE audiences (episode TEXT NOT NULL, config TEXT NOT NULL, channel TEXT NOT NULL,"
    "  topic TEXT NOT NULL, thread TEXT, ended_at INTEGER,"
    "  PRIMARY KEY (episode, config, channel)) WITHOUT ROWID;"
    "CREATE INDEX audiences_by_ending ON audiences (ended_at) WHERE ended_at IS NOT NULL;"
    /* The latest requests to each channel, by which its pace and its groups' allowances are kept.
     */
    "CREATE TABLE messages (config TEXT NOT NULL, channel TEXT NOT NULL, at INTEGER NOT NULL,"
    "  topic TEXT NOT NULL, condition TEXT NOT NULL, level INTEGER NOT NULL);"
    "CREATE INDEX messages_by_time ON messages (config, channel, at);"
    "CREATE INDEX messages_by_topic ON messages (config, channel, topic, at);"
    "CREATE TABLE watches (episode TEXT NOT NULL, config TEXT NOT NULL, due INTEGER NOT NULL,"
    "  since INTEGER NOT NULL, told_at INTEGER NOT NULL, reminders INTEGER NOT NULL,"
    "  escalated INTEGER NOT NULL, card TEXT NOT NULL, UNIQUE (episode, config));"
    "CREATE INDEX watches_by_time ON watches (config, due);"
    "CREATE TABLE pings (config TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;",

    "ALTER TABLE carded ADD at INTEGER NOT NULL DEFAULT 0;"
    "UPDATE carded SET at = 1000 * strftime('%s', 'now');"
    "CREATE INDEX carded_by_time ON carded (at);",
};

bool outbox_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"notify", migrations, COUNT(migrations)};
    return ledger_require(ledger, &schema, error);
}
