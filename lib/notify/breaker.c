#include "notify/breaker.h"

#define FIRST_BACKOFF (5 * SECOND)
#define LONGEST_BACKOFF (5 * MINUTE)

/* Short, since a new page waits for it. Only the server itself can ask for more. */
#define LONGEST_PAUSE (30 * SECOND)

/* So many cards that fail in a row are the channel's fault, whatever it says. */
enum { TRIPPING_FAILURES = 3 };

int64_t breaker_outage(const struct breaker *breaker) {
    return breaker->until > 0 && breaker->failing_since > 0 ? clock_now() - breaker->failing_since
                                                            : 0;
}

bool breaker_load(const struct round *round, struct breaker *breaker, struct error *error) {
    *breaker = (struct breaker){0};
    AUTO_ROWS rows = sql_query(round->outbox->ledger,
                               "SELECT until, failures, failing_since, alarmed, error"
                               " FROM channel_pauses WHERE config = ? AND channel = ?",
                               "tt", round->outbox->config->path, round->channel);
    if (rows_next(&rows)) {
        *breaker = (struct breaker){.until = rows_integer(&rows, 0),
                                    .failures = rows_integer(&rows, 1),
                                    .failing_since = rows_integer(&rows, 2),
                                    .alarmed = rows_integer(&rows, 3) != 0};
        error_set(&breaker->error, EX_UNAVAILABLE, "%s", rows_text(&rows, 4));
    }
    return rows_end(&rows, error);
}

bool breaker_save(const struct round *round, const struct breaker *breaker, struct error *error) {
    return sql_write(round->outbox->ledger, error,
                     "REPLACE INTO channel_pauses VALUES (?, ?, ?, ?, ?, ?, ?)", "ttiiiit",
                     round->outbox->config->path, round->channel, breaker->until, breaker->failures,
                     breaker->failing_since, (int64_t)breaker->alarmed, breaker->error.message);
}

bool breaker_reset(const struct outbox *outbox, const char *channel, struct error *error) {
    return sql_write(outbox->ledger, error,
                     "DELETE FROM channel_pauses WHERE config = ? AND channel = ?", "tt",
                     outbox->config->path, channel);
}

static int64_t wait_asked(const struct sending *sending) {
    return sending->retry_after < HOUR ? sending->retry_after : HOUR;
}

bool breaker_succeed(const struct round *round, struct breaker *breaker,
                     const struct sending *sending, struct error *error) {
    *breaker = (struct breaker){0};
    if (sending->retry_after <= 0)
        return breaker_reset(round->outbox, round->channel, error);
    breaker->until = clock_now() + wait_asked(sending);
    return breaker_save(round, breaker, error);
}

bool breaker_is_open(const struct breaker *breaker) {
    return breaker->failures > 0 && wait_end(breaker->until) > clock_now();
}

int64_t breaker_rest(const struct breaker *breaker) {
    const int64_t left = wait_end(breaker->until) - clock_now();
    return breaker->failures == 0 && left > 0 ? left : 0;
}

static int64_t backoff(int64_t failures, int64_t longest) {
    const int64_t wait = FIRST_BACKOFF << (failures < 1 ? 0 : failures < 8 ? failures - 1 : 7);
    return wait < longest ? wait : longest;
}

int64_t breaker_count(struct breaker *breaker, const struct sending *sending, int64_t attempt) {
    const int64_t now = clock_now(), asked = wait_asked(sending);
    if (breaker->failures++ == 0)
        breaker->until = 0;
    breaker->error = sending->error;
    if (breaker->failing_since == 0 || breaker->failing_since > now)
        breaker->failing_since = now;
    if (sending->outcome == SEND_CHANNEL_FAILED) {
        breaker->until = now + (asked > 0 ? asked : backoff(breaker->failures, LONGEST_PAUSE));
        return breaker->until;
    }
    if (breaker->failures >= TRIPPING_FAILURES)
        breaker->until = now + backoff(breaker->failures - TRIPPING_FAILURES + 1, LONGEST_PAUSE);
    return now + (asked > 0 ? asked : backoff(attempt, LONGEST_BACKOFF));
}
