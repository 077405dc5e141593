#include "notify/outbox.h"

#include "base/stop.h"
#include "base/text.h"
#include "channel/channel.h"
#include "ledger/lock.h"
#include "ledger/sql.h"
#include "ledger/store.h"
#include "notify/route.h"
#include "record/crew.h"

#define FIRST_BACKOFF (5 * SECOND)
#define LONGEST_BACKOFF (5 * MINUTE)
#define LONGEST_PAUSE                                                                              \
    (30 * SECOND) /* Unless the server asks for more: a new page waits for it.                     \
                   */
#define GIVE_UP_AFTER DAY

/* A wait longer than any that we set means that the clock was put back, and is not honoured. */
#define IS_PAST(column) "(" column " <= ?3 OR " column " > ?3 + 3600000)"

static const char *const migrations[] = {
    "CREATE TABLE outbox (number INTEGER PRIMARY KEY, delivery TEXT NOT NULL UNIQUE,"
    "  config TEXT NOT NULL, channel TEXT NOT NULL, episode TEXT NOT NULL,"
    "  failing_since INTEGER, due INTEGER NOT NULL, attempts INTEGER NOT NULL, card TEXT NOT NULL);"
    "CREATE INDEX outbox_by_channel ON outbox (config, channel);"
    "CREATE INDEX outbox_by_episode ON outbox (episode, channel);"
    "CREATE TABLE channel_pauses (config TEXT NOT NULL, channel TEXT NOT NULL,"
    "  until INTEGER NOT NULL, PRIMARY KEY (config, channel)) WITHOUT ROWID;",
};

struct letter {
    int64_t number; /* 0 when there is none. */
    struct id delivery;
    int64_t failing_since;
    int64_t attempt;
    json_t *card;
};

static void letter_release(struct letter *letter) {
    json_decref(letter->card);
    *letter = (struct letter){0};
}

bool outbox_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"notify", migrations, COUNT(migrations)};
    return ledger_require(ledger, &schema, error);
}

bool outbox_add(const struct outbox *outbox, const json_t *card, const char *channel, bool *added,
                struct error *error) {
    const struct id delivery = id_derive(field_text(card, "id"), channel);
    int64_t delivered;
    *added = false;
    if (!ledger_begin(outbox->ledger, error) ||
        !store_position(outbox->ledger, delivery.text, &delivered, error))
        return false;
    if (delivered > 0)
        return true;
    AUTO_FREE char *text = tree_text(card);
    const char *episode = field_text(card, *field_text(card, "episode") != '\0' ? "episode" : "id");
    *added = true;
    return sql_write(outbox->ledger, error,
                     "INSERT OR IGNORE INTO outbox VALUES (NULL, ?, ?, ?, ?, NULL, 0, 0, ?)",
                     "ttttt", delivery.text, outbox->config->path, channel, episode, text);
}

/*
 * The next card after this one that is due, and that no earlier card of its episode is still ahead
 * of.
 */
static bool next_letter(const struct outbox *outbox, const char *channel, struct letter *letter,
                        struct error *error) {
    const int64_t after = letter->number;
    letter_release(letter);
    AUTO_ROWS rows = sql_query(
        outbox->ledger,
        "SELECT number, delivery, coalesce(failing_since, ?3), attempts, card FROM outbox AS this"
        " WHERE config = ?1 AND channel = ?2 AND number > ?4 AND " IS_PAST(
            "due") " AND NOT EXISTS (SELECT 1 FROM channel_pauses WHERE config = ?1 AND channel = "
                   "?2"
                   "   AND NOT " IS_PAST(
                       "until") ")"
                                " AND NOT EXISTS (SELECT 1 FROM outbox INDEXED BY outbox_by_episode"
                                "   WHERE episode = this.episode AND channel = ?2 AND number < "
                                "this.number AND config = ?1)"
                                " ORDER BY number LIMIT 1",
        "ttii", outbox->config->path, channel, clock_now(), after);
    if (rows_next(&rows))
        *letter = (struct letter){.number = rows_integer(&rows, 0),
                                  .delivery = id_from(rows_text(&rows, 1)),
                                  .failing_since = rows_integer(&rows, 2),
                                  .attempt = rows_integer(&rows, 3) + 1,
                                  .card = tree_parse(rows_text(&rows, 4))};
    return rows_end(&rows, error);
}

/* Steps from one channel to the next along the index, so a long backlog costs nothing here. */
static bool next_channel(const struct outbox *outbox, struct list *channels, bool *found,
                         struct error *error) {
    AUTO_ROWS rows = sql_query(
        outbox->ledger,
        "SELECT channel FROM outbox WHERE config = ? AND channel > ? ORDER BY channel LIMIT 1",
        "tt", outbox->config->path,
        channels->count > 0 ? channels->items[channels->count - 1] : "");
    *found = rows_next(&rows);
    if (*found)
        list_add(channels, rows_text(&rows, 0));
    return rows_end(&rows, error);
}

bool outbox_due_channels(const struct outbox *outbox, struct list *channels, struct error *error) {
    AUTO_LIST waiting = {0};
    for (bool found = true; found;) {
        if (!next_channel(outbox, &waiting, &found, error))
            return false;
    }
    for (size_t i = 0; i < waiting.count; i++) {
        AUTO(letter_release) struct letter letter = {0};
        if (!next_letter(outbox, waiting.items[i], &letter, error))
            return false;
        if (letter.number != 0)
            list_add(channels, waiting.items[i]);
    }
    return true;
}

static void attempt(struct sending *sending, const char *channel) {
    if (sending->channel != NULL || text_is(channel, STDERR_CHANNEL)) {
        channel_send(sending);
        return;
    }
    channel_render(sending);
    sending->outcome = SEND_REFUSED;
    error_set(&sending->error, EX_CONFIG,
              "the channel is no longer configured, so the card was routed again");
}

static json_t *make_delivery(const struct letter *letter, const char *channel,
                             const struct sending *sending) {
    const bool last = sending->outcome == SEND_DONE || sending->outcome == SEND_REFUSED ||
                      clock_now() - letter->failing_since >= GIVE_UP_AFTER;
    AUTO_FREE char *purpose = xformat("attempt %lld", (long long)letter->attempt);
    const struct id id = last ? letter->delivery : id_derive(letter->delivery.text, purpose);
    json_t *delivery = record_new("delivery", id.text);
    field_copy(delivery, letter->card, "episode");
    field_set_text(delivery, "cause", field_text(letter->card, "record"));
    field_set_text(delivery, "card", field_text(letter->card, "id"));
    field_set_text(delivery, "card_kind", field_text(letter->card, "kind"));
    field_set_text(delivery, "channel", text_is(channel, STDERR_CHANNEL) ? "stderr" : channel);
    field_set_text(delivery, "state",
                   sending->outcome == SEND_DONE ? "sent"
                   : last                        ? "dead"
                                                 : "retry");
    field_set_integer(delivery, "attempt", letter->attempt);
    if (sending->outcome != SEND_DONE)
        field_set_text(delivery, "error", sending->error.message);
    json_object_set_new(delivery, "body", tree_bytes(sending->body.data, sending->body.length));
    return delivery;
}

static bool postpone(const struct outbox *outbox, const char *channel, const struct letter *letter,
                     const struct sending *sending, json_t *delivery, struct error *error) {
    int64_t backoff = FIRST_BACKOFF << (letter->attempt < 8 ? letter->attempt - 1 : 7);
    backoff = backoff < LONGEST_BACKOFF ? backoff : LONGEST_BACKOFF;
    if (sending->outcome == SEND_CHANNEL_FAILED && backoff > LONGEST_PAUSE)
        backoff = LONGEST_PAUSE;
    const int64_t due = clock_now() + (sending->retry_after > 0 ? sending->retry_after : backoff);
    field_set_text(delivery, "retry_at", time_format(due + SECOND - 1).text);
    return sql_write(outbox->ledger, error,
                     "UPDATE outbox SET due = ?, attempts = ?, failing_since = ? WHERE number = ?",
                     "iiii", due, letter->attempt, letter->failing_since, letter->number) &&
           (sending->outcome != SEND_CHANNEL_FAILED ||
            sql_write(outbox->ledger, error, "REPLACE INTO channel_pauses VALUES (?, ?, ?)", "tti",
                      outbox->config->path, channel, due));
}

/* A channel that was renamed or removed must not take its waiting cards with it. */
static bool reroute(const struct outbox *outbox, const json_t *card, struct list *heirs,
                    struct error *error) {
    struct routes routes;
    AUTO_LIST channels = {0};
    routes_load(&routes, outbox->config);
    routes_choose(&routes, card, &channels);
    routes_release(&routes);
    for (size_t i = 0; i < channels.count; i++) {
        bool added;
        if (!outbox_add(outbox, card, channels.items[i], &added, error))
            return false;
        if (added && !list_has(heirs, channels.items[i]))
            list_add(heirs, channels.items[i]);
    }
    return true;
}

static bool deliver(const struct outbox *outbox, const char *channel, struct client *client,
                    const struct letter *letter, struct error *error) {
    struct sending sending = {.channel = config_find(outbox->config, "channel", channel),
                              .client = client,
                              .card = letter->card};
    attempt(&sending, channel);
    json_auto_t *delivery = make_delivery(letter, channel, &sending);
    sending_release(&sending);
    const bool again = field_is(delivery, "state", "retry");
    if (!(again ? postpone(outbox, channel, letter, &sending, delivery, error)
                : sql_write(outbox->ledger, error, "DELETE FROM outbox WHERE number = ?", "i",
                            letter->number)) ||
        !store_tree(outbox->ledger, delivery, error) || !ledger_commit(outbox->ledger, error))
        return false;
    if (sending.outcome != SEND_DONE)
        complain("channel %s: %s; %s: %s", channel, sending.error.message,
                 again ? "will try again" : "gave up on the card",
                 field_text(letter->card, "title"));
    crew_print(delivery);
    return true;
}

static bool drain(const struct outbox *outbox, const char *channel, struct client *client,
                  struct list *heirs, struct error *error) {
    const bool gone = config_find(outbox->config, "channel", channel) == NULL &&
                      !text_is(channel, STDERR_CHANNEL);
    AUTO_FREE char *name = xformat("%s %s", channel, outbox->config->path);
    AUTO(letter_release) struct letter letter = {0};
    AUTO_CLAIM claim = CLAIM_NONE;
    /* The last look comes after letting go, for cards whose own worker found the channel taken. */
    while (!stop_requested()) {
        if (!next_letter(outbox, channel, &letter, error))
            return false;
        if (letter.number != 0 && claim_held(&claim)) {
            if ((gone && !reroute(outbox, letter.card, heirs, error)) ||
                !deliver(outbox, channel, client, &letter, error))
                return false;
        } else if (claim_held(&claim)) {
            claim_release(&claim);
        } else if (letter.number != 0 &&
                   !claim_try(&claim, outbox->config->state, "channel", name, error)) {
            return false;
        } else if (!claim_held(&claim)) {
            break;
        } else {
            letter_release(&letter); /* Look again from the start, now that the channel is ours. */
        }
    }
    return true;
}

bool outbox_drain(const struct outbox *outbox, const char *channel, struct client *client,
                  struct error *error) {
    AUTO_LIST channels = {0};
    list_add(&channels, channel);
    bool drained = true;
    for (size_t i = 0; drained && i < channels.count; i++)
        drained = drain(outbox, channels.items[i], client, &channels, error);
    return drained;
}
