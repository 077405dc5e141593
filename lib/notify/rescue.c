#include "notify/rescue.h"

#include "base/text.h"
#include "notify/card.h"
#include "notify/group.h"
#include "notify/notice.h"
#include "notify/route.h"
#include "json/field.h"

#define FALLBACK_AFTER (30 * SECOND)
#define DEAD_KEPT_FOR (30 * DAY)
#define ALARM_TOPIC "alarms"

enum { MOST_TITLES = 5 };

void wreck_release(struct wreck *wreck) {
    list_release(&wreck->titles);
}

static const char *operator_of(const struct outbox *outbox) {
    return config_text(config_find(outbox->config, "notify", ""), "operator", NULL);
}

static bool is_alarm(const json_t *card) {
    return json_object_get(card, "failing_channel") != NULL;
}

/* Lower is better. A pager is the last that should be given what was not meant for it. */
static int rank_heir(const struct outbox *outbox, const json_t *card, const char *from,
                     const struct config_section *channel, enum fate fate) {
    if (text_is(channel->name, config_text(outbox_section(outbox, from), "fallback", NULL)))
        return is_alarm(card) ? 1 : 0;
    if (text_is(channel->name, operator_of(outbox)))
        return is_alarm(card) ? 0 : 1;
    return fate != FATE_NONE ? 2 : channel_traits(channel).machine ? 4 : 3;
}

bool rescue_find_heir(const struct outbox *outbox, const json_t *card, const char *from,
                      const char **heir, struct error *error) {
    int best = 0;
    *heir = NULL;
    config_foreach (channel, outbox->config, "channel") {
        enum fate fate;
        if (text_is(channel->name, from) || !channel_takes(channel, card))
            continue;
        if (!outbox_fate(outbox, card, channel->name, &fate, error))
            return false;
        const int rank = rank_heir(outbox, card, from, channel, fate);
        if (fate != FATE_DEAD && (*heir == NULL || rank < best)) {
            *heir = channel->name;
            best = rank;
        }
    }
    return true;
}

/* What waits behind a verdict goes with it, or the heir might never hear of the recovery. */
static bool pass_on(struct round *round, const struct letter *letter, const char *heir,
                    struct error *error) {
    if (!round_post(round, letter->card, heir, letter->topic.text, error))
        return false;
    AUTO_LETTER later = {.number = letter->number};
    while (card_is(letter->card, "verdict escalation") && later.number != 0) {
        if (!letter_read(sql_query(round->outbox->ledger,
                                   SELECT_LETTER
                                   " INDEXED BY outbox_by_episode WHERE episode = ? AND channel = ?"
                                   " AND config = ? AND number > ? ORDER BY number LIMIT 1",
                                   "ttti", letter->episode.text, round->channel,
                                   round->outbox->config->path, later.number),
                         &later, error) ||
            (later.number != 0 && !round_post(round, later.card, heir, later.topic.text, error)))
            return false;
    }
    return true;
}

bool rescue_bury(struct round *round, const struct letter *letter, struct wreck *wreck,
                 struct error *error) {
    const char *heir;
    if (!rescue_find_heir(round->outbox, letter->card, round->channel, &heir, error) ||
        (heir != NULL && !pass_on(round, letter, heir, error)))
        return false;
    if (is_alarm(letter->card))
        return heir != NULL ? outbox_remove(round->outbox, letter, error)
                            : outbox_renew(round->outbox, letter, "parked", error);
    if (heir == NULL)
        json_array_append(round->unheard, letter->card);
    if (wreck->count++ < MOST_TITLES)
        list_adopt(&wreck->titles, xformat("%s: %s", field_text(letter->card, "heading"),
                                           field_text(letter->card, "title")));
    return sql_write(round->outbox->ledger, error,
                     "UPDATE outbox SET state = 'dead', error = ?, attempts = attempts + 1"
                     " WHERE delivery = ?",
                     "tt", wreck->reason, letter->delivery.text);
}

bool rescue_sound_alarm(struct round *round, const struct wreck *wreck, struct error *error) {
    if (wreck->count == 0)
        return true;
    json_auto_t *alarm = notice_dead_letters(wreck->cause, round->channel, wreck->reason,
                                             wreck->count, &wreck->titles);
    const char *heir;
    if (!rescue_find_heir(round->outbox, alarm, round->channel, &heir, error) ||
        !round_post(round, alarm, heir != NULL ? heir : round->channel, ALARM_TOPIC, error) ||
        !sql_write(
            round->outbox->ledger, error,
            "DELETE FROM outbox WHERE number IN (SELECT number FROM outbox WHERE config = ?"
            " AND channel = ? AND state = 'dead' ORDER BY turn, number LIMIT 64) AND queued_at < ?",
            "tti", round->outbox->config->path, round->channel, clock_now() - DEAD_KEPT_FOR))
        return false;
    return heir != NULL || sql_write(round->outbox->ledger, error,
                                     "UPDATE outbox SET state = 'parked' WHERE delivery = ?", "t",
                                     id_derive(field_text(alarm, "id"), round->channel).text);
}

/* A card that the fallback is failing to send as well is not yet in good hands. */
static bool divert_letter(struct round *round, const struct letter *letter, const char *fallback,
                          struct error *error) {
    enum fate fate;
    if (!channel_takes(outbox_section(round->outbox, fallback), letter->card))
        return true;
    if (!outbox_fate(round->outbox, letter->card, fallback, &fate, error))
        return false;
    return fate == FATE_ON_ITS_WAY || fate == FATE_DEAD ||
           (pass_on(round, letter, fallback, error) &&
            sql_write(round->outbox->ledger, error,
                      "UPDATE outbox SET passed_on = 1 WHERE delivery = ?", "t",
                      letter->delivery.text));
}

static bool divert_letters(struct round *round, const char *fallback, bool all,
                           struct error *error) {
    for (AUTO_LETTER letter = {0};;) {
        if (!letter_read(
                sql_query(round->outbox->ledger,
                          SELECT_LETTER
                          " INDEXED BY outbox_by_channel WHERE config = ? AND channel = ?"
                          " AND number > ? AND state IN ('waiting', 'folded') AND NOT passed_on"
                          " AND (? OR failing_since <= ?) ORDER BY number LIMIT 1",
                          "ttiii", round->outbox->config->path, round->channel, letter.number,
                          (int64_t)all, clock_now() - FALLBACK_AFTER),
                &letter, error))
            return false;
        if (letter.number == 0)
            return true;
        if (!divert_letter(round, &letter, fallback, error) || !round_breathe(round, error))
            return false;
    }
}

bool rescue_divert(struct round *round, struct breaker *breaker, struct error *error) {
    const char *fallback = config_text(round->section, "fallback", NULL);
    const char *overseer = operator_of(round->outbox);
    if (fallback != NULL &&
        !divert_letters(round, fallback, breaker_outage(breaker) >= FALLBACK_AFTER, error))
        return false;
    if (breaker->alarmed || breaker_outage(breaker) < LONG_OUTAGE || overseer == NULL ||
        text_is(overseer, round->channel))
        return true;
    breaker->alarmed = true;
    json_auto_t *alarm =
        notice_outage(round->channel, breaker->error.message, breaker->failing_since);
    return round_post(round, alarm, overseer, ALARM_TOPIC, error) &&
           breaker_save(round, breaker, error);
}

bool rescue_fold_stale(struct round *round, struct error *error) {
    for (AUTO_LETTER letter = {0};;) {
        if (!letter_read(
                sql_query(
                    round->outbox->ledger,
                    SELECT_LETTER
                    " AS this INDEXED BY outbox_by_channel WHERE config = ?1"
                    " AND channel = ?2 AND number > ?3 AND state IN ('waiting', 'folded')"
                    " AND topic NOT IN ('', '" STALE_TOPIC "')"
                    " AND (kind NOT IN ('verdict', 'escalation', 'proposal', 'notice') OR EXISTS"
                    "  (SELECT 1 FROM outbox INDEXED BY outbox_by_episode"
                    "   WHERE episode = this.episode AND channel = ?2 AND config = ?1"
                    "   AND kind IN ('recovery', 'expiry')))"
                    " ORDER BY number LIMIT 1",
                    "tti", round->outbox->config->path, round->channel, letter.number),
                &letter, error))
            return false;
        if (letter.number == 0)
            return true;
        if (!group_fold(round, &letter, STALE_TOPIC, error) || !round_breathe(round, error))
            return false;
    }
}

static bool reroute_letter(struct round *round, const struct routes *routes,
                           const struct letter *letter, struct error *error) {
    json_auto_t *addresses = routes_choose(routes, letter->card);
    const char *channel;
    json_t *topic;
    json_object_foreach (addresses, channel, topic) {
        if (!round_post(round, letter->card, channel,
                        letter->topic.text[0] != '\0' ? json_string_value(topic) : "", error))
            return false;
    }
    json_t *delivery = letter_delivery(letter, letter->delivery.text, round->channel, "dead");
    field_set_text(delivery, "error",
                   "it is no longer in the configuration, so the card was routed again");
    return round_store(round, delivery, error) && outbox_remove(round->outbox, letter, error);
}

bool rescue_reroute(struct round *round, struct error *error) {
    AUTO(routes_release) struct routes routes;
    routes_load(&routes, round->outbox->config);
    for (AUTO_LETTER letter = {0};;) {
        if (!outbox_step(round->outbox, round->channel, &letter, error))
            return false;
        if (letter.number == 0)
            return true;
        if (!reroute_letter(round, &routes, &letter, error) || !round_breathe(round, error))
            return false;
    }
}
