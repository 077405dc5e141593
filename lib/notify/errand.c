#include "notify/errand.h"

#include "base/text.h"
#include "notify/audience.h"
#include "notify/breaker.h"
#include "notify/card.h"
#include "notify/look.h"
#include "notify/notice.h"
#include "notify/route.h"

static bool test_channel(struct courier *courier, const char *channel) {
    AUTO_LETTER letter = {.card = notice_test(channel)};
    struct sending sending = {.channel = outbox_section(&courier->outbox, channel),
                              .client = &courier->client,
                              .card = letter.card};
    (courier->dry ? channel_render : channel_send)(&sending);
    const bool sent = sending.outcome == SEND_DONE;
    json_auto_t *delivery =
        letter_delivery(&letter, id_fresh().text, channel, sent ? "sent" : "dead");
    if (!sent)
        field_set_text(delivery, "error", sending.error.message);
    json_object_set_new(delivery, "body", tree_bytes(sending.body.data, sending.body.length));
    sending_release(&sending);
    courier->print(delivery);
    return sent;
}

bool errand_test(struct courier *courier, char *const *channels, struct error *error) {
    AUTO_LIST chosen = {0};
    for (size_t i = 0; channels[i] != NULL; i++) {
        if (outbox_section(&courier->outbox, channels[i]) == NULL)
            return fail(error, EX_USAGE, "there is no [channel %s]", channels[i]);
        list_add(&chosen, channels[i]);
    }
    config_foreach (channel, courier->outbox.config, "channel") {
        if (channels[0] == NULL)
            list_add(&chosen, channel->name);
    }
    if (chosen.count == 0) {
        complain("no channel is configured, so cards go to stderr");
        list_add(&chosen, STDERR_CHANNEL);
    }
    size_t failed = 0;
    for (size_t i = 0; i < chosen.count; i++)
        failed += !test_channel(courier, chosen.items[i]);
    return failed == 0 || fail(error, EX_UNAVAILABLE, "%zu of %zu channel%s failed", failed,
                               chosen.count, text_plural((int64_t)chosen.count));
}

/* A letter, and a record that describes it. */
struct entry {
    struct letter letter;
    json_t *record;
};

static void entry_release(struct entry *entry) {
    letter_release(&entry->letter);
    json_decref(entry->record);
    entry->record = NULL;
}

static bool describe(const struct outbox *outbox, struct entry *entry, struct error *error) {
    const struct letter *letter = &entry->letter;
    AUTO_ROWS rows = sql_query(
        outbox->ledger,
        "SELECT channel, state, queued_at, coalesce(nullif(outbox.error, ''), pause.error), until"
        " FROM outbox LEFT JOIN channel_pauses AS pause USING (config, channel) WHERE delivery = ?",
        "t", letter->delivery.text);
    if (!rows_next(&rows))
        return rows_end(&rows, error);
    json_t *record = entry->record = record_new("letter", letter->delivery.text);
    field_set_text(record, "at", time_format(rows_integer(&rows, 2)).text);
    field_set_text(record, "channel", rows_text(&rows, 0));
    field_set_text(record, "state", rows_text(&rows, 1));
    field_set_text(record, "card_kind", field_text(letter->card, "kind"));
    field_copy(record, letter->card, "episode");
    field_copy(record, letter->card, "title");
    field_set_integer(record, "attempts", letter->attempts);
    if (*rows_text(&rows, 3) != '\0')
        field_set_text(record, "error", rows_text(&rows, 3));
    const int64_t due = letter->due > rows_integer(&rows, 4) ? letter->due : rows_integer(&rows, 4);
    if (wait_end(due) > clock_now() && text_among(rows_text(&rows, 1), "waiting folded"))
        field_set_text(record, "retry_at", time_format(due + SECOND - 1).text);
    return rows_end(&rows, error);
}

typedef bool entry_visitor(struct courier *courier, struct entry *entry, void *context,
                           struct error *error);

/* Each visit is a batch of its own, so a visitor may commit and print. */
static bool each_entry(struct courier *courier, const char *target, entry_visitor *visit,
                       void *context, struct error *error) {
    const struct outbox *outbox = &courier->outbox;
    const bool is_channel = target != NULL && outbox_section(outbox, target) != NULL;
    bool known = target == NULL || is_channel;
    for (int64_t after = 0;; known = true) {
        AUTO(entry_release) struct entry entry = {0};
        if (!letter_read(
                sql_query(outbox->ledger,
                          SELECT_LETTER
                          " NOT INDEXED WHERE number > ?1 AND config = ?2"
                          " AND (?3 IS NULL OR channel = ?3"
                          "  OR (NOT ?4 AND ?3 <> '' AND substr(delivery, 1, length(?3)) = ?3))"
                          " ORDER BY number LIMIT 1",
                          "itti", after, outbox->config->path, target, (int64_t)is_channel),
                &entry.letter, error))
            return false;
        after = entry.letter.number;
        if (after == 0)
            return known || fail(error, EX_NOINPUT,
                                 "\"%s\" is neither a channel nor a card in the outbox", target);
        if (!describe(outbox, &entry, error) ||
            (entry.record != NULL && !visit(courier, &entry, context, error)) ||
            !ledger_commit(outbox->ledger, error))
            return false;
    }
}

static bool print_entry(struct courier *courier, struct entry *entry, void *context,
                        struct error *error) {
    (void)context;
    (void)error;
    courier->print(entry->record);
    return true;
}

bool errand_list(struct courier *courier, const char *target, struct error *error) {
    return each_entry(courier, target, print_entry, NULL, error);
}

static bool drop_entry(struct courier *courier, struct entry *entry, void *context,
                       struct error *error) {
    if (!text_among(field_text(entry->record, "state"), "dead parked"))
        return true;
    field_set_text(entry->record, "state", "dropped");
    return outbox_remove(&courier->outbox, &entry->letter, error) &&
           ledger_commit(courier->outbox.ledger, error) &&
           print_entry(courier, entry, context, error);
}

bool errand_drop(struct courier *courier, const char *target, struct error *error) {
    return each_entry(courier, target, drop_entry, NULL, error);
}

/* A verdict that came after its own recovery would stand as a page for what is over. */
static bool is_overtaken(const struct outbox *outbox, const struct entry *entry, bool *overtaken,
                         struct error *error) {
    *overtaken = false;
    if (card_is(entry->letter.card, "verdict") &&
        !audience_has_ended(outbox, entry->letter.episode.text, overtaken, error))
        return false;
    AUTO_ROWS rows =
        sql_query(outbox->ledger,
                  "SELECT 1 FROM outbox INDEXED BY outbox_by_episode WHERE episode = ?"
                  " AND channel = ? AND kind IN ('recovery', 'expiry')",
                  "tt", entry->letter.episode.text, field_text(entry->record, "channel"));
    *overtaken = *overtaken && !rows_next(&rows);
    return rows_end(&rows, error);
}

static bool revive(struct courier *courier, struct entry *entry, void *context,
                   struct error *error) {
    const struct outbox *outbox = &courier->outbox;
    const char *channel = field_text(entry->record, "channel");
    struct list *channels = context;
    bool overtaken;
    if (!list_has(channels, channel))
        list_add(channels, channel);
    if (text_among(field_text(entry->record, "state"), "waiting folded"))
        return sql_write(outbox->ledger, error, "UPDATE outbox SET due = 0 WHERE delivery = ?", "t",
                         entry->letter.delivery.text);
    /* Whoever asks for this has heard the alarm. */
    if (field_is(entry->record, "state", "parked"))
        return outbox_remove(outbox, &entry->letter, error);
    if (!is_overtaken(outbox, entry, &overtaken, error))
        return false;
    field_set_text(entry->record, "error", "its alert has since ended");
    return overtaken ? drop_entry(courier, entry, NULL, error)
                     : outbox_renew(outbox, &entry->letter, "waiting", error);
}

/* The channel's history of failure stays, so that a long outage's backlog is still made a digest.
 */
static bool retry_channel(struct courier *courier, const char *channel, struct error *error) {
    const struct outbox *outbox = &courier->outbox;
    return sql_write(
               outbox->ledger, error,
               "UPDATE channel_pauses SET until = min(until, ?) WHERE config = ? AND channel = ?",
               "itt", clock_now(), outbox->config->path, channel) &&
           ledger_commit(outbox->ledger, error) && courier_finish(courier, channel, error);
}

bool errand_retry(struct courier *courier, const char *target, struct error *error) {
    AUTO_LIST channels = {0};
    if (!each_entry(courier, target, revive, &channels, error))
        return false;
    for (size_t i = 0; i < channels.count; i++) {
        if (!retry_channel(courier, channels.items[i], error))
            return false;
    }
    return true;
}
