/*
 * The board: whether anything waits on a person, four numbers, and a row for each episode.
 *
 * All of lib/view answers in new JSON references, whose strings are raw text from outside, for the
 * caller to escape. Times are RFC 3339. Each function first counts what was stored since the last
 * question, and commits. Money is always this object, so that an unknown cost cannot pass for 0:
 *   {usd: what is known, or null if none of it is; calls; unpriced: how many of them have no price;
 *    text: "$0.42", "at least $0.42" or "unknown"}
 */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"

#include <jansson.h>

enum board_filter {
    BOARD_ALL,
    BOARD_WAITING,   /* Those whose "waits" is not null. */
    BOARD_OPEN,      /* Not yet recovered or expired. */
    BOARD_DISPUTED,  /* Judge and sender disagreed, or a person called a page noise. */
    BOARD_WORKED,    /* Those with a report or a proposal. */
    BOARD_APPROVALS, /* Those whose "waits" is "approval". */
};

/* {0} is the first page of them all. */
struct board_query {
    enum board_filter filter;
    int64_t before; /* The "next" of the page before. */
    int64_t limit;  /* 0 is 20. */
};

/*
 * {kind: "board", id, at,
 *  sentence: "Nothing waits on you.",
 *  waiting: {total, approvals, alerts, dead_cards},
 *  numbers: [four of {name: firing | interruptions | closed_alone | spent,
 *                     value: a number or null, text: "12", label: "firing now"}],
 *  rows: [ROW, newest first], next: a number, or null on the last page}
 *
 * ROW is
 * {kind: "episode", id, episode (the same), at (when it opened), closed_at (or null),
 *  short (a unique beginning of its id), title, source, rule, labels, url, level, importance,
 *  status: firing | resolved | expired | ended, or null for a proposal that no alert led to,
 *  waits: null | "approval" | "ack",
 *  alerts (firings received), interruptions (messages sent), cost: MONEY,
 *  route, held, quieted, disputed, without_a_person, ruling: null | useful | noise | regret,
 *  event, report, proposal (ids, or null),
 *  stages: [seven of {
 *      stage: received | judged | notified | investigated | person | condition | fix,
 *      tone: none (it did not happen) | plain | good | busy | waiting | bad,
 *      text: a word or two, detail: a short sentence or "", at and record: or null}]}
 */
bool view_board(struct ledger *ledger, const struct config *config, const struct board_query *query,
                json_t **board, struct error *error);

/* Only the "sentence" and "waiting" of the above. */
bool view_waiting(struct ledger *ledger, const struct config *config, json_t **waiting,
                  struct error *error);

/* One ROW, by the whole of its id; NULL if there is none. */
bool view_episode(struct ledger *ledger, const struct config *config, const char *episode,
                  json_t **row, struct error *error);
