#include "notify/dispatch.h"

#include "base/text.h"
#include "channel/channel.h"
#include "judge/episode.h"
#include "notify/audience.h"
#include "notify/card.h"
#include "notify/rescue.h"
#include "json/field.h"

#define CARDED_KEPT_FOR (30 * DAY)
#define FIX_SEQUELS "endorsement rejection execution verification"

bool dispatcher_start(struct dispatcher *dispatcher, struct ledger *ledger,
                      const struct config *config, struct error *error) {
    dispatcher->outbox = (struct outbox){ledger, config};
    routes_load(&dispatcher->routes, config);
    dispatcher->watcher =
        (struct watcher){.outbox = &dispatcher->outbox, .routes = &dispatcher->routes};
    return outbox_prepare(ledger, error) &&
           silences_start(&dispatcher->watcher.silences, ledger, config, error);
}

void dispatcher_release(struct dispatcher *dispatcher) {
    silences_release(&dispatcher->watcher.silences);
    routes_release(&dispatcher->routes);
    list_release(&dispatcher->called);
}

/* One report may cover a burst of episodes, and goes to all who were told of any. */
static bool gather_audience(const struct outbox *outbox, const json_t *record, json_t *audience,
                            struct error *error) {
    AUTO_LIST episodes = {0};
    list_add(&episodes, field_text(record, "episode"));
    tree_to_list(json_object_get(record, "episodes"), &episodes);
    for (size_t i = 0; i < episodes.count; i++) {
        if (!audience_add(outbox, episodes.items[i], audience, error))
            return false;
    }
    return true;
}

/* Whoever was asked to approve a fix hears what became of it, though they had no verdict. */
static void add_approvers(const struct routes *routes, const json_t *record, json_t *addresses) {
    json_auto_t *proposal = json_copy((json_t *)record);
    field_set_text(proposal, "kind", "proposal");
    if (routes_single_out(routes, proposal))
        json_object_update_missing_new(addresses, routes_choose(routes, proposal));
}

static bool address(const struct dispatcher *dispatcher, const json_t *record, const json_t *card,
                    json_t *addresses, struct error *error) {
    if (text_among(field_text(record, "kind"), "press reject")) {
        field_set_text(addresses, field_text(record, "channel"), "");
        return true;
    }
    json_auto_t *audience = json_object();
    if (!gather_audience(&dispatcher->outbox, record, audience, error))
        return false;
    const bool opens = card_is(card, "verdict"), known = json_object_size(audience) > 0;
    const bool follows = card_is(card, "ack") || (known && !opens && !card_is_finding(card) &&
                                                  !routes_single_out(&dispatcher->routes, record));
    if (!follows)
        json_object_update_new(addresses, routes_choose(&dispatcher->routes, record));
    (follows || opens ? json_object_update : json_object_update_existing)(addresses, audience);
    if (card_is(card, FIX_SEQUELS))
        add_approvers(&dispatcher->routes, record, addresses);
    if (json_object_size(addresses) > 1)
        json_object_del(addresses, NO_CHANNEL);
    return true;
}

static bool needs_a_reader(const json_t *card) {
    return card_is(card, "proposal checkpoint " FIX_SEQUELS) ||
           (json_object_get(card, "question") != NULL && !card_is_finding(card));
}

/* For a card whose verdict went only to a pager, which takes no other. */
static bool find_reader(const struct outbox *outbox, const json_t *card, json_t *addresses,
                        struct error *error) {
    const char *channel, *heir;
    json_t *topic;
    json_object_foreach (addresses, channel, topic) {
        if (channel_takes(outbox_section(outbox, channel), card))
            return true;
    }
    channel = json_object_iter_key(json_object_iter(addresses));
    if (!rescue_find_heir(outbox, card, channel, &heir, error))
        return false;
    json_object_set(addresses, heir != NULL ? heir : STDERR_CHANNEL,
                    json_object_get(addresses, channel));
    return true;
}

static bool queue_card(struct dispatcher *dispatcher, const json_t *record, const json_t *card,
                       struct error *error) {
    const struct outbox *outbox = &dispatcher->outbox;
    json_auto_t *addresses = json_object();
    if (!address(dispatcher, record, card, addresses, error) ||
        (needs_a_reader(card) && !find_reader(outbox, card, addresses, error)))
        return false;
    const char *channel;
    json_t *topic;
    json_object_foreach (addresses, channel, topic) {
        if (!outbox_add(outbox, card, channel, json_string_value(topic), &dispatcher->called,
                        error))
            return false;
    }
    if (json_object_get(addresses, NO_CHANNEL) != NULL)
        return true;
    if (card_is(card, "rejection"))
        return watch_escalate_rejection(&dispatcher->watcher, card, &dispatcher->called, error);
    return !card_is(card, "verdict") || watch_begin(&dispatcher->watcher, card, record, error);
}

/* Looking first costs a fraction of a deletion that finds nothing. */
static bool forget_old_carded(struct ledger *ledger, struct error *error) {
    const int64_t oldest = clock_now() - CARDED_KEPT_FOR;
    AUTO_ROWS rows = sql_query(ledger, "SELECT 1 FROM carded WHERE at < ?", "i", oldest);
    const bool any = rows_next(&rows);
    return rows_end(&rows, error) &&
           (!any ||
            sql_write(ledger, error,
                      "DELETE FROM carded WHERE id IN (SELECT id FROM carded WHERE at < ? LIMIT 8)",
                      "i", oldest));
}

/* Each new id clears away a few old ones. Past that, a card's stored delivery stops a repeat. */
static bool note_carded(const struct outbox *outbox, const json_t *record, bool *fresh,
                        struct error *error) {
    if (!sql_write(outbox->ledger, error, "INSERT OR IGNORE INTO carded VALUES (?, ?)", "ti",
                   id_derive(field_text(record, "id"), outbox->config->path).text, clock_now()))
        return false;
    *fresh = sql_changes(outbox->ledger) > 0;
    return !*fresh || forget_old_carded(outbox->ledger, error);
}

/*
 * An event that the judge raised is fed from where it was stored, which may be after the receipt of
 * a recovery that was judged later. It must not have the last word.
 */
static bool is_overtaken(const struct outbox *outbox, const json_t *record, bool *overtaken,
                         struct error *error) {
    struct episode episode;
    *overtaken = false;
    if (!json_is_true(json_object_get(record, "raised")) || field_is(record, "status", "resolved"))
        return true;
    if (!episode_load(outbox->ledger, field_text(record, "episode"), &episode, error))
        return false;
    if (episode.state != EPISODE_RECOVERED)
        return true;
    AUTO_ROWS rows = sql_query(outbox->ledger, "SELECT 1 FROM carded WHERE id = ?", "t",
                               id_derive(episode.ending.text, outbox->config->path).text);
    *overtaken = rows_next(&rows);
    return rows_end(&rows, error);
}

bool dispatch_record(struct dispatcher *dispatcher, const json_t *record, struct error *error) {
    const struct outbox *outbox = &dispatcher->outbox;
    const char *episode = field_text(record, "episode");
    json_auto_t *card = card_for(record);
    const bool ends = card_is(card, "recovery") ||
                      (field_is(record, "kind", "event") && field_is(record, "status", "expired"));
    if (card == NULL && !ends)
        return true;
    bool fresh, overtaken = false;
    if (!note_carded(outbox, record, &fresh, error) ||
        (fresh && !is_overtaken(outbox, record, &overtaken, error)))
        return false;
    if (!fresh || overtaken)
        return true;
    return (card == NULL || queue_card(dispatcher, record, card, error)) &&
           (!ends || audience_end(outbox, episode, error)) &&
           (!(ends || card_is(card, "ack")) || watch_end(&dispatcher->watcher, episode, error));
}
