/*
 * Spent as fast as they were wanted, five messages would be gone in a storm's first second, and
 * nothing more would be heard for ten minutes. So only four are quick. The fifth, and all that
 * follow while the storm lasts, come two minutes apart, which is the allowance spread evenly.
 *
 * A group that has told of no critical in the last ten minutes may use only four. So the critical
 * that a storm of warnings turns into always finds room, within the five.
 */
#include "notify/group.h"

#include "base/text.h"
#include "notify/card.h"
#include "record/level.h"
#include "json/field.h"

enum { ALLOWANCE = 5, QUICK = ALLOWANCE - 1 };

#define WINDOW (10 * MINUTE)
#define MEMORY (2 * WINDOW)
#define QUICK_GAP (30 * SECOND)
#define SLOW_GAP (WINDOW / ALLOWANCE)

/* A group's messages within MEMORY, as seen from one card. */
struct history {
    int64_t count;
    int64_t count_of_condition; /* Those that were about the same condition alone. */
    int64_t latest;
    int64_t gravest;
    int64_t recent; /* Those within WINDOW, */
    bool paged;     /* and whether any of them told of a critical. */
};

static int64_t allowance(bool critical) {
    return critical ? ALLOWANCE : ALLOWANCE - 1;
}

static struct id condition_of(const json_t *card) {
    if (*field_text(card, "fingerprint") != '\0')
        return id_derive(field_text(card, "source"), field_text(card, "fingerprint"));
    return id_from(field_text(card, *field_text(card, "episode") != '\0' ? "episode" : "id"));
}

static enum level level_of(const json_t *card) {
    return level_from_name(field_text(card, "importance"), LEVEL_MEDIUM);
}

/* Messages from far in the future mean that the clock was put back, and are not counted. */
static bool read_history(const struct round *round, const char *topic, const char *condition,
                         struct history *history, struct error *error) {
    *history = (struct history){0};
    AUTO_ROWS rows =
        sql_query(round->outbox->ledger,
                  "SELECT at, condition, level FROM messages WHERE config = ? AND channel = ?"
                  " AND topic = ? AND at > ? AND at <= ? ORDER BY at DESC",
                  "tttii", round->outbox->config->path, round->channel, topic, clock_now() - MEMORY,
                  clock_now() + MINUTE);
    while (rows_next(&rows)) {
        if (++history->count == 1)
            history->latest = rows_integer(&rows, 0);
        if (rows_integer(&rows, 0) > clock_now() - WINDOW) {
            history->recent++;
            history->paged = history->paged || rows_integer(&rows, 2) == LEVEL_CRITICAL;
        }
        history->count_of_condition += text_is(rows_text(&rows, 1), condition);
        if (rows_integer(&rows, 2) > history->gravest)
            history->gravest = rows_integer(&rows, 2);
    }
    return rows_end(&rows, error);
}

static bool look_at_folded(const struct round *round, const struct letter *letter, bool *any,
                           bool *of_episode, struct error *error) {
    AUTO_ROWS rows =
        sql_query(round->outbox->ledger,
                  "SELECT EXISTS (SELECT 1 FROM outbox INDEXED BY outbox_by_topic WHERE config = ?1"
                  "  AND channel = ?2 AND state = 'folded' AND topic = ?3),"
                  " EXISTS (SELECT 1 FROM outbox INDEXED BY outbox_by_episode WHERE config = ?1"
                  "  AND channel = ?2 AND state = 'folded' AND topic = ?3 AND episode = ?4)",
                  "tttt", round->outbox->config->path, round->channel, letter->topic.text,
                  letter->episode.text);
    const bool found = rows_next(&rows);
    *any = found && rows_integer(&rows, 0) != 0;
    *of_episode = found && rows_integer(&rows, 1) != 0;
    return rows_end(&rows, error);
}

bool group_admits(const struct round *round, const struct letter *letter, bool *admitted,
                  struct error *error) {
    *admitted = round->traits.machine || letter->topic.text[0] == '\0';
    if (*admitted || text_is(letter->topic.text, STALE_TOPIC))
        return true;
    struct history history;
    bool folding, episode_folded;
    if (!read_history(round, letter->topic.text, condition_of(letter->card).text, &history,
                      error) ||
        !look_at_folded(round, letter, &folding, &episode_folded, error))
        return false;
    /* A storm's reminders all fall due together, so the first of them is nothing special. */
    const bool nags = card_is(letter->card, "reminder escalation");
    const bool alone =
        !folding && history.count_of_condition == history.count && (history.count > 0 || !nags);
    const enum level level = level_of(letter->card);
    const bool graver =
        card_is(letter->card, "verdict") &&
        (level == LEVEL_CRITICAL ? !history.paged
                                 : level > history.gravest && history.recent < allowance(false));
    /* The alert that had a card keeps its thread, as long as the digest keeps a quick message. */
    const bool in_thread = history.count_of_condition > 0 && !episode_folded && !nags &&
                           !card_is(letter->card, "verdict") && history.count + folding < QUICK;
    *admitted = alone || graver || in_thread;
    return true;
}

bool group_fold(const struct round *round, const struct letter *letter, const char *topic,
                struct error *error) {
    return sql_write(round->outbox->ledger, error,
                     "UPDATE outbox SET state = 'folded', topic = ? WHERE delivery = ?", "tt",
                     topic, letter->delivery.text);
}

bool group_step(const struct round *round, const char *topic, struct letter *letter,
                struct error *error) {
    return letter_read(
        sql_query(round->outbox->ledger,
                  SELECT_LETTER
                  " INDEXED BY outbox_by_topic WHERE config = ? AND channel = ?"
                  " AND state = 'folded' AND topic = ? AND number > ? ORDER BY number LIMIT 1",
                  "ttti", round->outbox->config->path, round->channel, topic, letter->number),
        letter, error);
}

bool group_newest(const struct round *round, const char *topic, int64_t *queued_at,
                  struct error *error) {
    AUTO_ROWS rows = sql_query(
        round->outbox->ledger,
        "SELECT queued_at FROM outbox INDEXED BY outbox_by_topic WHERE config = ?"
        " AND channel = ? AND state = 'folded' AND topic = ? ORDER BY number DESC LIMIT 1",
        "ttt", round->outbox->config->path, round->channel, topic);
    *queued_at = rows_next(&rows) ? rows_integer(&rows, 0) : 0;
    return rows_end(&rows, error);
}

static bool holds_critical(const struct round *round, const char *topic, bool *critical,
                           struct error *error) {
    AUTO_ROWS rows = sql_query(round->outbox->ledger,
                               "SELECT 1 FROM outbox INDEXED BY outbox_by_turn WHERE config = ?"
                               " AND channel = ? AND state = 'folded' AND turn = 0 AND topic = ?"
                               " AND kind <> 'notice'",
                               "ttt", round->outbox->config->path, round->channel, topic);
    *critical = rows_next(&rows);
    return rows_end(&rows, error);
}

static bool is_digest_due(const struct round *round, const struct history *history, bool critical) {
    const int64_t since = clock_now() - history->latest;
    if (history->count < QUICK)
        return round->courier->closing || since >= QUICK_GAP;
    return history->recent < allowance(critical) && since >= SLOW_GAP;
}

/* The search for a critical is long in a storm, so it is made only if the answer hangs on it. */
static bool check_due(const struct round *round, const char *topic, bool *due,
                      struct error *error) {
    struct history history;
    if (!read_history(round, topic, "", &history, error))
        return false;
    *due = is_digest_due(round, &history, history.paged);
    return *due || !is_digest_due(round, &history, true) ||
           holds_critical(round, topic, due, error);
}

/* Steps to the next topic with folded letters, or to "", and says when its first may be tried. */
static bool next_topic(const struct round *round, struct id *topic, int64_t *not_before,
                       struct error *error) {
    const struct id last = *topic;
    AUTO_ROWS rows =
        sql_query(round->outbox->ledger,
                  "SELECT topic, due FROM outbox INDEXED BY outbox_by_topic WHERE config = ?"
                  " AND channel = ? AND state = 'folded' AND topic > ?"
                  " ORDER BY topic, number LIMIT 1",
                  "ttt", round->outbox->config->path, round->channel, last.text);
    const bool found = rows_next(&rows);
    *topic = id_from(found ? rows_text(&rows, 0) : NULL);
    *not_before = found ? wait_end(rows_integer(&rows, 1)) : 0;
    return rows_end(&rows, error);
}

bool group_find_due(const struct round *round, struct letter *first, struct error *error) {
    struct id topic = {0};
    letter_release(first);
    /* The open row makes one snapshot serve every topic. */
    AUTO_ROWS snapshot = sql_query(round->outbox->ledger, "SELECT 1 FROM outbox", "");
    rows_next(&snapshot);
    for (bool due = false; !due;) {
        int64_t not_before;
        if (!next_topic(round, &topic, &not_before, error))
            return false;
        if (topic.text[0] == '\0')
            return true;
        if (not_before <= clock_now() && !check_due(round, topic.text, &due, error))
            return false;
    }
    return group_step(round, topic.text, first, error);
}

bool group_note(const struct round *round, const json_t *card, const char *topic,
                struct error *error) {
    const bool counts = !round->traits.machine && *topic != '\0';
    if (!counts && round->traits.burst == 0)
        return true;
    const int64_t kept = round->traits.window > MEMORY ? round->traits.window : MEMORY;
    return sql_write(round->outbox->ledger, error,
                     "DELETE FROM messages WHERE config = ? AND channel = ? AND at < ?", "tti",
                     round->outbox->config->path, round->channel, clock_now() - kept) &&
           sql_write(round->outbox->ledger, error, "INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?)",
                     "ttitti", round->outbox->config->path, round->channel, clock_now(),
                     counts ? topic : "", condition_of(card).text, (int64_t)level_of(card));
}

bool pace_wait(const struct round *round, int64_t *wait, struct error *error) {
    *wait = 0;
    if (round->traits.burst == 0 || round->courier->dry)
        return true;
    const int64_t now = clock_now();
    AUTO_ROWS rows = sql_query(round->outbox->ledger,
                               "SELECT at FROM messages WHERE config = ? AND channel = ? AND at > ?"
                               " AND at <= ? ORDER BY at DESC LIMIT 1 OFFSET ?",
                               "ttiii", round->outbox->config->path, round->channel,
                               now - round->traits.window, now + MINUTE, round->traits.burst - 1);
    if (rows_next(&rows))
        *wait = rows_integer(&rows, 0) + round->traits.window - now;
    return rows_end(&rows, error);
}
