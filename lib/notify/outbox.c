#include "notify/outbox.h"

#include "base/text.h"
#include "channel/channel.h"
#include "ledger/store.h"
#include "notify/audience.h"
#include "notify/card.h"
#include "notify/route.h"

#define LONGEST_WAIT HOUR

void letter_release(struct letter *letter) {
    json_decref(letter->card);
    *letter = (struct letter){0};
}

bool letter_read(struct rows rows, struct letter *letter, struct error *error) {
    struct letter found = {0};
    if (rows_next(&rows))
        found = (struct letter){.number = rows_integer(&rows, 0),
                                .delivery = id_from(rows_text(&rows, 1)),
                                .episode = id_from(rows_text(&rows, 2)),
                                .topic = id_from(rows_text(&rows, 3)),
                                .failing_since = rows_integer(&rows, 4),
                                .due = rows_integer(&rows, 5),
                                .attempts = rows_integer(&rows, 6),
                                .card = tree_parse(rows_text(&rows, 7))};
    const bool ended = rows_end(&rows, error); /* It may have been bound to the old letter. */
    letter_release(letter);
    *letter = found;
    return ended;
}

int64_t wait_end(int64_t until) {
    return until > clock_now() + LONGEST_WAIT ? 0 : until;
}

const struct config_section *outbox_section(const struct outbox *outbox, const char *channel) {
    return config_find(outbox->config, "channel", channel);
}

bool outbox_knows(const struct outbox *outbox, const char *channel) {
    return text_is(channel, STDERR_CHANNEL) || outbox_section(outbox, channel) != NULL;
}

bool outbox_fate(const struct outbox *outbox, const json_t *card, const char *channel,
                 enum fate *fate, struct error *error) {
    const struct id id = id_derive(field_text(card, "id"), channel);
    json_auto_t *delivery = NULL;
    if (!store_load(outbox->ledger, "delivery", id.text, &delivery, error))
        return false;
    AUTO_ROWS rows =
        sql_query(outbox->ledger, "SELECT 1 FROM outbox WHERE delivery = ?", "t", id.text);
    if (delivery != NULL)
        *fate = field_is(delivery, "state", "dead") ? FATE_DEAD : FATE_TOLD;
    else
        *fate = rows_next(&rows) ? FATE_ON_ITS_WAY : FATE_NONE;
    return rows_end(&rows, error);
}

bool outbox_add(const struct outbox *outbox, const json_t *card, const char *channel,
                const char *topic, struct list *called, struct error *error) {
    const struct id delivery = id_derive(field_text(card, "id"), channel);
    const char *episode = field_text(card, "episode");
    int64_t delivered;
    if (!ledger_begin(outbox->ledger, error) ||
        !store_position(outbox->ledger, delivery.text, &delivered, error) ||
        (card_is(card, "verdict escalation") &&
         !audience_join(outbox, episode, channel, topic, error)))
        return false;
    if (delivered > 0 || !outbox_knows(outbox, channel) ||
        !channel_takes(outbox_section(outbox, channel), card))
        return true;
    if (!list_has(called, channel))
        list_add(called, channel);
    const bool pressing = field_is(card, "importance", "critical") || card_is(card, "notice");
    AUTO_FREE char *text = tree_text(card);
    return sql_write(
        outbox->ledger, error,
        "INSERT OR IGNORE INTO outbox (delivery, config, channel, episode, kind, topic,"
        " turn, queued_at, card, due, attempts) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0)",
        "ttttttiit", delivery.text, outbox->config->path, channel,
        *episode != '\0' ? episode : field_text(card, "id"), field_text(card, "kind"),
        card_is_answer(card) || card_is(card, "checkpoint") ? "" : topic, (int64_t)!pressing,
        clock_now(), text);
}

/* Steps from one channel to the next along the index, so a long backlog costs nothing here. */
bool outbox_busy_channels(const struct outbox *outbox, struct list *channels, struct error *error) {
    for (char *last = NULL;;) {
        AUTO_FREE char *previous = last;
        AUTO_ROWS rows = sql_query(
            outbox->ledger,
            "SELECT name, EXISTS (SELECT 1 FROM outbox WHERE config = ?1 AND channel = name"
            " AND state IN ('waiting', 'folded')) FROM (SELECT channel AS name FROM outbox"
            " WHERE config = ?1 AND channel > ?2 ORDER BY channel LIMIT 1)",
            "tt", outbox->config->path, previous != NULL ? previous : "");
        if (!rows_next(&rows))
            return rows_end(&rows, error);
        last = xstrdup(rows_text(&rows, 0));
        if (rows_integer(&rows, 1) != 0 && !list_has(channels, last))
            list_add(channels, last);
    }
}

bool outbox_next(const struct outbox *outbox, const char *channel, struct letter *letter,
                 struct error *error) {
    return letter_read(
        sql_query(outbox->ledger,
                  SELECT_LETTER
                  " AS this INDEXED BY outbox_by_turn WHERE config = ?1 AND channel = ?2"
                  " AND state = 'waiting' AND (due <= ?3 OR due > ?3 + ?4)"
                  " AND NOT EXISTS (SELECT 1 FROM outbox INDEXED BY outbox_by_episode"
                  "  WHERE episode = this.episode AND channel = ?2 AND number < this.number"
                  "  AND config = ?1 AND state = 'waiting')"
                  " ORDER BY turn, number LIMIT 1",
                  "ttii", outbox->config->path, channel, clock_now(), LONGEST_WAIT),
        letter, error);
}

bool outbox_step(const struct outbox *outbox, const char *channel, struct letter *letter,
                 struct error *error) {
    return letter_read(
        sql_query(outbox->ledger,
                  SELECT_LETTER " INDEXED BY outbox_by_channel WHERE config = ?"
                                " AND channel = ? AND number > ? AND state IN ('waiting', 'folded')"
                                " ORDER BY number LIMIT 1",
                  "tti", outbox->config->path, channel, letter->number),
        letter, error);
}

bool outbox_remove(const struct outbox *outbox, const struct letter *letter, struct error *error) {
    return sql_write(outbox->ledger, error, "DELETE FROM outbox WHERE delivery = ?", "t",
                     letter->delivery.text);
}

bool outbox_renew(const struct outbox *outbox, const struct letter *letter, const char *state,
                  struct error *error) {
    AUTO_FREE char *text = tree_text(letter->card);
    return sql_write(outbox->ledger, error,
                     "UPDATE outbox SET delivery = ?, state = ?, queued_at = ?, card = ?, due = 0,"
                     " attempts = 0, failing_since = NULL WHERE delivery = ?",
                     "ttitt", id_derive(letter->delivery.text, "again").text, state, clock_now(),
                     text, letter->delivery.text);
}

json_t *letter_delivery(const struct letter *letter, const char *id, const char *channel,
                        const char *state) {
    json_t *delivery = record_new("delivery", id);
    field_copy(delivery, letter->card, "episode");
    if (*field_text(letter->card, "record") != '\0')
        field_set_text(delivery, "cause", field_text(letter->card, "record"));
    field_set_text(delivery, "card", field_text(letter->card, "id"));
    field_set_text(delivery, "card_kind", field_text(letter->card, "kind"));
    field_set_text(delivery, "channel", text_is(channel, STDERR_CHANNEL) ? "stderr" : channel);
    field_set_text(delivery, "state", state);
    field_set_integer(delivery, "attempt", letter->attempts + 1);
    return delivery;
}
