#include "notify/attempt.h"

#include "base/text.h"
#include "notify/audience.h"
#include "notify/card.h"
#include "notify/digest.h"
#include "notify/group.h"
#include "notify/rescue.h"
#include "notify/unrecorded.h"
#include "press/button.h"
#include "json/field.h"

#define GIVE_UP_AFTER DAY

/* A digest travels as a letter too, but has no row: its first member keeps count of its failures.
 */
struct attempt {
    struct round *round;
    struct breaker *breaker;
    const struct letter *letter;
    const struct letter *keeper;
    struct sending sending;
    bool went_before; /* All that is left to do is to record it. */
};

static bool is_digest(const struct attempt *attempt) {
    return attempt->letter != attempt->keeper;
}

/* A reply in a thread may wake nobody, so these never are one. */
static bool opens_thread(const json_t *card) {
    return card_is(card, "verdict escalation");
}

static bool send_card(struct attempt *attempt, struct error *error) {
    struct round *round = attempt->round;
    const struct letter *letter = attempt->letter;
    json_auto_t *card = json_copy(letter->card);
    AUTO_BUFFER thread = {0};
    const bool replies = !opens_thread(card) && !card_is(card, "reminder digest");
    if ((replies && !audience_find_thread(round->outbox, letter->episode.text, round->channel,
                                          &thread, error)) ||
        !buttons_offer(round->outbox->ledger, round->outbox->config, round->channel,
                       round->traits.buttons, round->courier->dry, card, error) ||
        !round_commit(round, error))
        return false;
    attempt->sending = (struct sending){.channel = round->section,
                                        .client = &round->courier->client,
                                        .card = card,
                                        .thread = thread.length > 0 ? thread.data : NULL};
    attempt->went_before = !round->courier->dry && unrecorded_has(round->outbox, letter);
    (round->courier->dry || attempt->went_before ? channel_render
                                                 : channel_send)(&attempt->sending);
    attempt->sending.card = NULL;
    attempt->sending.thread = NULL;
    return true;
}

static json_t *describe(const struct attempt *attempt, const char *id, const char *state) {
    const struct sending *sending = &attempt->sending;
    json_t *delivery = letter_delivery(attempt->letter, id, attempt->round->channel, state);
    if (sending->outcome != SEND_DONE)
        field_set_text(delivery, "error", sending->error.message);
    json_object_set_new(delivery, "body", tree_bytes(sending->body.data, sending->body.length));
    return delivery;
}

static bool close_told(struct attempt *attempt, const struct letter *letter, struct error *error) {
    const struct round *round = attempt->round;
    const struct buffer *message = &attempt->sending.message;
    return outbox_remove(round->outbox, letter, error) &&
           (message->length == 0 || !opens_thread(letter->card) ||
            audience_set_thread(round->outbox, letter->episode.text, round->channel, message->data,
                                error));
}

/* For a letter that dies with another, having had no request of its own. */
static bool bury_untried(struct round *round, const struct letter *letter, struct wreck *wreck,
                         struct error *error) {
    json_t *delivery = letter_delivery(letter, letter->delivery.text, round->channel, "dead");
    field_set_text(delivery, "error", wreck->reason);
    return round_store(round, delivery, error) && rescue_bury(round, letter, wreck, error);
}

static bool close_folded(struct attempt *attempt, const struct letter *member,
                         struct error *error) {
    json_t *delivery =
        letter_delivery(member, member->delivery.text, attempt->round->channel, "folded");
    field_set_text(delivery, "digest", field_text(attempt->letter->card, "id"));
    return round_store(attempt->round, delivery, error) && close_told(attempt, member, error);
}

/* Only a round folds, so the topic's folded letters are still just those of the digest. */
static bool close_members(struct attempt *attempt, struct wreck *wreck, struct error *error) {
    for (AUTO_LETTER member = {0};;) {
        if (!group_step(attempt->round, attempt->letter->topic.text, &member, error))
            return false;
        if (member.number == 0)
            return true;
        if (!(wreck != NULL ? bury_untried(attempt->round, &member, wreck, error)
                            : close_folded(attempt, &member, error)) ||
            !round_breathe(attempt->round, error))
            return false;
    }
}

static bool succeed(struct attempt *attempt, struct error *error) {
    struct round *round = attempt->round;
    const struct letter *letter = attempt->letter;
    return round_store(round, describe(attempt, letter->delivery.text, "sent"), error) &&
           group_note(round, letter->card, letter->topic.text, error) &&
           breaker_succeed(round, attempt->breaker, &attempt->sending, error) &&
           sql_write(round->outbox->ledger, error,
                     "UPDATE outbox SET state = 'waiting' WHERE config = ? AND channel = ?"
                     " AND state = 'parked'",
                     "tt", round->outbox->config->path, round->channel) &&
           (is_digest(attempt) ? close_members(attempt, NULL, error)
                               : close_told(attempt, letter, error));
}

/* Behind an open breaker most letters are never tried, so they must not each take a day to die. */
static bool bury_old(struct round *round, struct wreck *wreck, struct error *error) {
    for (AUTO_LETTER letter = {0};;) {
        if (!letter_read(
                sql_query(round->outbox->ledger,
                          SELECT_LETTER
                          " INDEXED BY outbox_by_channel WHERE config = ? AND channel = ?"
                          " AND number > ? AND state IN ('waiting', 'folded') AND queued_at <= ?"
                          " ORDER BY number LIMIT 1",
                          "ttii", round->outbox->config->path, round->channel, letter.number,
                          clock_now() - GIVE_UP_AFTER),
                &letter, error))
            return false;
        if (letter.number == 0)
            return true;
        if (!bury_untried(round, &letter, wreck, error) || !round_breathe(round, error))
            return false;
    }
}

/* It counts against the allowance, so that a channel that refuses all is not asked 500 times. */
static bool give_up(struct attempt *attempt, struct wreck *wreck, struct error *error) {
    struct round *round = attempt->round;
    const struct letter *letter = attempt->letter;
    return round_store(round, describe(attempt, letter->delivery.text, "dead"), error) &&
           group_note(round, letter->card, letter->topic.text, error) &&
           (is_digest(attempt) ? close_members(attempt, wreck, error)
                               : rescue_bury(round, letter, wreck, error));
}

static bool postpone(struct attempt *attempt, int64_t due, struct error *error) {
    struct round *round = attempt->round;
    const struct letter *letter = attempt->letter;
    AUTO_FREE char *purpose = xformat("attempt %lld", (long long)letter->attempts + 1);
    json_t *delivery = describe(attempt, id_derive(letter->delivery.text, purpose).text, "retry");
    field_set_text(delivery, "retry_at", time_format(due + SECOND - 1).text);
    return round_store(round, delivery, error) && group_note(round, letter->card, "", error) &&
           sql_write(
               round->outbox->ledger, error,
               "UPDATE outbox SET due = ?, attempts = attempts + 1, error = ?, turn = turn + 2 * ?,"
               " failing_since = min(coalesce(failing_since, ?4), ?4) WHERE delivery = ?",
               "itiit", due, attempt->sending.error.message,
               (int64_t)(attempt->sending.outcome == SEND_CARD_FAILED), clock_now(),
               attempt->keeper->delivery.text);
}

static bool fail_attempt(struct attempt *attempt, struct error *error) {
    struct round *round = attempt->round;
    const struct letter *letter = attempt->letter;
    const bool refused = attempt->sending.outcome == SEND_REFUSED;
    const bool last = refused || (letter->failing_since > 0 &&
                                  clock_now() - letter->failing_since >= GIVE_UP_AFTER);
    const int64_t due =
        refused ? 0 : breaker_count(attempt->breaker, &attempt->sending, letter->attempts + 1);
    AUTO_FREE char *cause = xformat("%s %lld", letter->delivery.text, (long long)letter->attempts);
    AUTO_WRECK wreck = {.cause = cause, .reason = attempt->sending.error.message};
    if (!(refused || breaker_save(round, attempt->breaker, error)) ||
        !(last ? give_up(attempt, &wreck, error) : postpone(attempt, due, error)) ||
        (!refused && breaker_outage(attempt->breaker) >= GIVE_UP_AFTER &&
         !bury_old(round, &wreck, error)) ||
        !rescue_sound_alarm(round, &wreck, error) || !round_commit(round, error))
        return false;
    complain("channel %s: %s; %s: %s", round->channel, wreck.reason,
             last ? "gave up on the card" : "will try again", field_text(letter->card, "title"));
    return true;
}

static bool run_attempt(struct attempt attempt, struct error *error) {
    const bool tried = send_card(&attempt, error);
    const bool ran =
        tried && (attempt.sending.outcome == SEND_DONE ? succeed : fail_attempt)(&attempt, error) &&
        round_commit(attempt.round, error);
    if (tried && !ran && attempt.sending.outcome == SEND_DONE && !attempt.round->courier->dry)
        unrecorded_add(attempt.round->outbox, attempt.letter);
    if (ran && attempt.went_before)
        unrecorded_remove(attempt.round->outbox, attempt.letter);
    sending_release(&attempt.sending);
    return ran;
}

bool attempt_letter(struct round *round, struct breaker *breaker, const struct letter *letter,
                    struct error *error) {
    return run_attempt(
        (struct attempt){.round = round, .breaker = breaker, .letter = letter, .keeper = letter},
        error);
}

bool attempt_digest(struct round *round, struct breaker *breaker, const struct letter *first,
                    struct error *error) {
    AUTO(roundup_release) struct roundup roundup = roundup_start();
    AUTO_LETTER member = {0};
    struct id last;
    if (!round_commit(round, error))
        return false;
    do {
        last = member.delivery;
        if (!group_step(round, first->topic.text, &member, error))
            return false;
        if (member.number != 0)
            roundup_add(&roundup, member.card);
    } while (member.number != 0);
    if (roundup.cards <= 1)
        return roundup.cards == 0 || attempt_letter(round, breaker, first, error);

    /* The id is that of the same digest only, so a receiver that drops repeats loses nothing. */
    const struct id id = id_derive(last.text, first->delivery.text);
    AUTO_LETTER digest = *first;
    digest.delivery = id_derive(id.text, round->channel);
    digest.card = roundup_card(&roundup, id.text, text_is(first->topic.text, STALE_TOPIC));
    return run_attempt(
        (struct attempt){.round = round, .breaker = breaker, .letter = &digest, .keeper = first},
        error);
}
