#include "notify/courier.h"

#include "base/stop.h"
#include "ledger/lock.h"
#include "notify/attempt.h"
#include "notify/group.h"
#include "notify/rescue.h"

/* A pace that asks for less is waited out. One that asks for more is left to a later mark. */
#define LONGEST_NAP (10 * SECOND)

#define LULL (SECOND / 2)
#define LONGEST_WAIT_FOR_LULL (10 * SECOND)

void courier_release(struct courier *courier) {
    list_release(&courier->errands);
    client_release(&courier->client);
}

/* Folds what has to wait, up to the first letter that may go alone; failing that, finds a digest.
 */
static bool choose(struct round *round, struct letter *letter, bool *alone, struct error *error) {
    for (*alone = false; !*alone;) {
        if (!outbox_next(round->outbox, round->channel, letter, error))
            return false;
        if (letter->number == 0) /* There may be thousands of groups, so the turn is given up. */
            return round_commit(round, error) && group_find_due(round, letter, error);
        if (!group_admits(round, letter, alone, error) ||
            (!*alone && !group_fold(round, letter, letter->topic.text, error)) ||
            !round_breathe(round, error))
            return false;
    }
    return true;
}

/* Naps a little if the topic is still getting cards. Under a set clock no lull would ever come. */
static bool nap_for_lull(struct round *round, const char *topic, bool *napped,
                         struct error *error) {
    const int64_t before = clock_now();
    int64_t newest;
    if (!round_commit(round, error) || !group_newest(round, topic, &newest, error))
        return false;
    const int64_t wait = newest <= clock_now() ? newest + LULL - clock_now() : 0;
    if (wait > 0)
        stop_poll(NULL, 0, wait < LULL / 10 ? wait : LULL / 10);
    *napped = wait > 0 && clock_now() != before;
    return true;
}

static bool send_due(struct round *round, struct breaker *breaker, bool *held_up,
                     struct error *error) {
    int64_t earned = 0;   /* Sends that a nap has paid for, though a set clock does not show it. */
    int64_t patience = 0; /* What came while a digest was going must not get the next to itself. */
    while (!stop_requested() && !breaker_is_open(breaker)) {
        AUTO_LETTER letter = {0};
        bool alone, napped = false;
        int64_t wait;
        if (!choose(round, &letter, &alone, error) || !pace_wait(round, &wait, error))
            return false;
        if (breaker_rest(breaker) > wait)
            wait = breaker_rest(breaker);
        if (letter.number == 0 || wait > LONGEST_NAP) {
            *held_up = letter.number != 0;
            return true;
        }
        if (!alone && clock_elapsed() < patience &&
            !nap_for_lull(round, letter.topic.text, &napped, error))
            return false;
        if (napped)
            continue;
        if (wait > 0 && earned-- == 0) {
            /* Afterwards it chooses again, since a critical may have come meanwhile. */
            const int64_t before = clock_now();
            if (!round_commit(round, error))
                return false;
            stop_poll(NULL, 0, wait);
            earned = clock_now() != before ? 0 : round->traits.burst > 0 ? round->traits.burst : 1;
        } else if (!(alone ? attempt_letter : attempt_digest)(round, breaker, &letter, error)) {
            return false;
        } else if (!alone && patience == 0 && !round->courier->dry) {
            patience = clock_elapsed() + LONGEST_WAIT_FOR_LULL;
        }
    }
    *held_up = true;
    return true;
}

/* With nothing left to send, what the channel did before says nothing of its next card. */
static bool forget_failures(struct round *round, const struct breaker *breaker,
                            struct error *error) {
    AUTO_LETTER any = {0};
    return breaker->failures == 0 ||
           (outbox_step(round->outbox, round->channel, &any, error) &&
            (any.number != 0 || breaker_reset(round->outbox, round->channel, error)));
}

/* Sets held_up if it is no use looking again at once. */
static bool run_round(struct courier *courier, const char *channel, bool *held_up,
                      struct error *error) {
    AUTO_ROUND round = round_start(courier, channel);
    if (!outbox_knows(round.outbox, channel))
        return rescue_reroute(&round, error) && breaker_reset(round.outbox, channel, error) &&
               round_commit(&round, error);
    struct breaker breaker;
    if (!breaker_load(&round, &breaker, error))
        return false;
    const bool stale = !round.traits.machine && !breaker_is_open(&breaker) &&
                       breaker_outage(&breaker) >= LONG_OUTAGE;
    return (!stale || rescue_fold_stale(&round, error)) &&
           send_due(&round, &breaker, held_up, error) && rescue_divert(&round, &breaker, error) &&
           forget_failures(&round, &breaker, error) && round_commit(&round, error);
}

bool courier_serve(struct courier *courier, const char *channel, struct error *error) {
    const struct config *config = courier->outbox.config;
    AUTO_FREE char *name = xformat("%s %s", channel, config->path);
    for (bool held_up = false; !stop_requested();) {
        AUTO_CLAIM claim = CLAIM_NONE;
        AUTO_LETTER letter = {0};
        if (!courier->dry && !claim_try(&claim, config->state, "channel", name, error))
            return false;
        if (!courier->dry && !claim_held(&claim))
            break;
        if (!run_round(courier, channel, &held_up, error))
            return false;
        /* The last look comes after letting go, for cards whose own courier found the claim taken.
         */
        claim_release(&claim);
        if (!held_up && !outbox_next(&courier->outbox, channel, &letter, error))
            return false;
        if (letter.number == 0)
            break;
    }
    return true;
}

static bool nap_for_first_digest(struct courier *courier, const char *channel, bool *napped,
                                 struct error *error) {
    AUTO_ROUND round = round_start(courier, channel);
    AUTO_LETTER first = {0};
    *napped = false;
    return group_find_due(&round, &first, error) &&
           (first.number == 0 || nap_for_lull(&round, first.topic.text, napped, error));
}

/*
 * A storm of separate POSTs is a string of short pipelines, which would each spend a message on a
 * handful of alerts. So one of them stays for a lull, and the others leave their digests to it.
 */
static bool await_lull(struct courier *courier, const char *channel, struct error *error) {
    const struct config *config = courier->outbox.config;
    const int64_t deadline = clock_elapsed() + LONGEST_WAIT_FOR_LULL;
    AUTO_FREE char *name = xformat("%s %s", channel, config->path);
    AUTO_CLAIM claim = CLAIM_NONE;
    if (!claim_try(&claim, config->state, "lull", name, error))
        return false;
    courier->closing = claim_held(&claim);
    for (bool napped = courier->closing;
         napped && clock_elapsed() < deadline && !stop_requested();) {
        if (!nap_for_first_digest(courier, channel, &napped, error))
            return false;
    }
    return true;
}

bool courier_finish(struct courier *courier, const char *channel, struct error *error) {
    courier->closing = true;
    bool served = (courier->dry || await_lull(courier, channel, error)) &&
                  courier_serve(courier, channel, error);
    courier->closing = true;
    while (served && courier->errands.count > 0) {
        AUTO_LIST errands = courier->errands;
        courier->errands = (struct list){0};
        for (size_t i = 0; served && i < errands.count; i++)
            served = courier_serve(courier, errands.items[i], error);
    }
    return served;
}
