/*
 * All goes by the ledger's order, which no clock can confuse, but for one thing: a sender may hold
 * a recovery back for minutes, so its own word on when the alert ended can put that earlier. The
 * event that closes a flapping episode is only the judge's word that it has settled; the recovery
 * came before.
 */
#include "approve/course.h"

#include "base/clock.h"
#include "ledger/sql.h"
#include "ledger/store.h"
#include "json/field.h"

/* A firing may have been this long on its way. An end before that shows a clock that is wrong. */
#define LONGEST_TRANSIT (10 * MINUTE)

/* Positions in the ledger, and then times; 0 is none. */
struct landmarks {
    int64_t recovery; /* The first since the last firing. */
    int64_t relapse;  /* The last firing that followed a recovery. */
    int64_t next_fix;

    int64_t fired_at; /* When the first firing was received. */
    int64_t ended_at; /* By the word of that recovery's sender. */
    int64_t approved_at;
    int64_t next_fix_at;
};

static int64_t time_in(const json_t *record, const char *key) {
    int64_t time;
    return time_parse(field_text(record, key), &time) ? time : 0;
}

/* An event counts from when it was received, which may be long before it was judged. */
static bool note_event(struct ledger *ledger, const json_t *event, int64_t position,
                       struct landmarks *marks, struct error *error) {
    const bool resolved = field_is(event, "status", "resolved");
    int64_t received;
    if (field_is(event, "held", "late"))
        return true;
    if (!resolved && marks->fired_at == 0)
        marks->fired_at = time_in(event, "at");
    if (resolved == (marks->recovery > 0))
        return true;
    if (!store_position(ledger, field_text(event, "receipt"), &received, error))
        return false;
    marks->recovery = 0;
    marks->ended_at = resolved ? time_in(event, "ended_at") : 0;
    *(resolved ? &marks->recovery : &marks->relapse) = received > 0 ? received : position;
    return true;
}

static bool find_landmarks(struct ledger *ledger, const struct episode *episode, int64_t approved,
                           struct landmarks *marks, struct error *error) {
    AUTO_ROWS rows = sql_query(ledger,
                               "SELECT position, line FROM records JOIN contents USING (position)"
                               " WHERE episode = ? AND kind IN ('event', 'approval')"
                               " ORDER BY position",
                               "t", episode->id.text);
    for (bool closed = false; !closed && rows_next(&rows);) {
        const int64_t position = rows_integer(&rows, 0);
        json_auto_t *record = tree_parse(rows_text(&rows, 1));
        if (field_is(record, "kind", "event") &&
            !note_event(ledger, record, position, marks, error))
            return false;
        if (position == approved)
            marks->approved_at = time_in(record, "at");
        if (field_is(record, "decision", "approved") && position > approved &&
            marks->next_fix == 0) {
            marks->next_fix = position;
            marks->next_fix_at = time_in(record, "at");
        }
        closed = field_is(record, "id", episode->ending.text);
    }
    return rows_end(&rows, error);
}

static bool had_ended(const struct landmarks *marks, int64_t position, int64_t time) {
    const bool is_credible =
        marks->ended_at > 0 && marks->ended_at >= marks->fired_at - LONGEST_TRANSIT;
    return marks->recovery < position || (is_credible && marks->ended_at < time);
}

bool course_trace(struct ledger *ledger, const struct episode *episode, const char *proposal,
                  enum course *course, struct error *error) {
    struct landmarks marks = {0};
    int64_t approved;
    if (!store_position(ledger, id_derive(proposal, "approval").text, &approved, error) ||
        !find_landmarks(ledger, episode, approved, &marks, error))
        return false;
    if (marks.recovery > 0 && had_ended(&marks, approved, marks.approved_at))
        *course = COURSE_ENDED_BEFORE;
    else if (marks.relapse > approved)
        *course = COURSE_CAME_BACK;
    else if (marks.next_fix > 0 && !had_ended(&marks, marks.next_fix, marks.next_fix_at))
        *course = COURSE_OVERTAKEN;
    else
        *course = COURSE_ENDED_AFTER;
    return true;
}
