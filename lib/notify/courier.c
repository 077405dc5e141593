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
        if (letter->number == 0)
            return group_find_due(round, letter, error);
        if (!group_admits(round, letter, alone, error) ||
            (!*alone && !group_fold(round, letter, letter->topic.text, error)) ||
            !round_breathe(round, error))
            return false;
    }
    return true;
}

static bool is_open(const struct breaker *breaker) {
    return wait_end(breaker->until) > clock_now();
}

static bool send_due(struct round *round, struct breaker *breaker, bool *held_up,
                     struct error *error) {
    int64_t earned = 0; /* Sends that a nap has paid for, though a set clock does not show it. */
    while (!stop_requested() && !is_open(breaker)) {
        AUTO_LETTER letter = {0};
        bool alone;
        int64_t wait;
        if (!choose(round, &letter, &alone, error) || !pace_wait(round, &wait, error))
            return false;
        if (letter.number == 0 || wait > LONGEST_NAP) {
            *held_up = letter.number != 0;
            return true;
        }
        if (wait > 0 && earned-- == 0) {
            /* Afterwards it chooses again, since a critical may have come meanwhile. */
            const int64_t before = clock_now();
            if (!round_commit(round, error))
                return false;
            stop_poll(NULL, 0, wait);
            earned = clock_now() == before ? round->traits.burst : 0;
        } else if (!(alone ? attempt_letter : attempt_digest)(round, breaker, &letter, error)) {
            return false;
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
    const bool stale =
        !round.traits.machine && !is_open(&breaker) && breaker_outage(&breaker) >= LONG_OUTAGE;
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

/* How long until the group of the first digest that is due has had a lull; 0 if none is due. */
static bool time_to_lull(struct courier *courier, const char *channel, int64_t *wait,
                         struct error *error) {
    AUTO_ROUND round = round_start(courier, channel);
    AUTO_LETTER first = {0};
    int64_t newest = 0;
    if (!group_find_due(&round, &first, error) ||
        (first.number != 0 && !group_newest(&round, first.topic.text, &newest, error)))
        return false;
    *wait = newest <= clock_now() && newest + LULL > clock_now() ? newest + LULL - clock_now() : 0;
    return true;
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
    while (courier->closing && clock_elapsed() < deadline && !stop_requested()) {
        const int64_t before = clock_now();
        int64_t wait;
        if (!time_to_lull(courier, channel, &wait, error))
            return false;
        if (wait > 0)
            stop_poll(NULL, 0, wait < LULL / 10 ? wait : LULL / 10);
        if (wait == 0 || clock_now() == before) /* Under a set clock no lull would ever come. */
            break;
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
