#include "approve/settle.h"

#include "approve/course.h"
#include "approve/fixes.h"
#include "approve/progress.h"
#include "judge/episode.h"
#include "ledger/lock.h"
#include "ledger/sql.h"
#include "ledger/store.h"

#define DEFAULT_WAIT (15 * MINUTE)
#define DEFAULT_QUIET (30 * MINUTE)

/* One fix, with all that is known about it. */
struct standing {
    const char *id;
    struct fix fix;
    json_t *proposal;
    struct episode episode;
    int64_t wait;
    int64_t quiet;
    bool on_time; /* All that has arrived has been judged, so silence means something. */
};

/* The alert ended before it was found to have, whatever a clock that was since put back said. */
static int64_t quiet_until(const struct standing *standing) {
    const int64_t ended = standing->episode.closed_at;
    const int64_t found =
        standing->fix.state == FIX_PROVISIONAL ? standing->fix.changed_at : clock_now();
    return (ended < found ? ended : found) + standing->quiet;
}

static void conclude(json_t *verification, json_t *held, const char *reason) {
    json_object_set_new(verification, "held", held);
    field_set_text(verification, "reason", reason);
}

static bool judge_recovered(struct ledger *ledger, const struct standing *standing,
                            const json_t *execution, json_t *verification, struct error *error) {
    enum course course;
    if (!course_trace(ledger, &standing->episode, standing->id, &course, error))
        return false;
    field_set_text(verification, "recovery", standing->episode.ending.text);
    if (course == COURSE_ENDED_BEFORE || !progress_has_begun(json_object_get(execution, "steps"))) {
        conclude(verification, json_null(), "the alert had ended before the fix began");
        json_object_set_new(verification, "ended_by_itself", json_true());
    } else if (!field_is(execution, "outcome", "done")) {
        conclude(verification, json_null(), "the alert ended, but the fix had not run to its end");
    } else if (course == COURSE_CAME_BACK) {
        conclude(verification, json_false(), "the alert went on flapping after the fix");
    } else if (course == COURSE_OVERTAKEN) {
        conclude(verification, json_null(), "the alert ended only after a later fix began");
    } else {
        conclude(verification, json_true(), "the alert ended after the fix began");
        json_object_set_new(verification, "provisional", json_boolean(standing->quiet > 0));
        if (standing->quiet > 0)
            field_set_text(verification, "final_at", time_format(quiet_until(standing)).text);
    }
    return true;
}

static bool judge_unrecovered(struct ledger *ledger, const struct standing *standing,
                              json_t *verification, struct error *error) {
    json_auto_t *firing = NULL;
    if (!store_load(ledger, "event", standing->episode.firing.text, &firing, error))
        return false;
    AUTO_FREE char *reason =
        xformat("the alert had not ended %s after the fix", duration_format(standing->wait).text);
    if (standing->episode.state == EPISODE_UNKNOWN ||
        json_is_false(json_object_get(firing, "recovers")))
        conclude(verification, json_null(), "no recovery is ever sent for this alert");
    else
        conclude(verification, json_false(), reason);
    return true;
}

static json_t *verification_new(const struct standing *standing, const char *purpose) {
    const char *id = standing->id;
    json_t *verification =
        record_following("verification", id_derive(id, purpose).text, standing->proposal);
    field_set_text(verification, "proposal", id);
    field_set_text(verification, "execution", id_derive(id, "execution").text);
    json_object_set_new(verification, "provisional", json_false());
    return verification;
}

static bool keep(struct ledger *ledger, struct standing *standing, json_t *verification,
                 json_t *made, struct error *error) {
    standing->fix.state =
        json_is_true(json_object_get(verification, "provisional")) ? FIX_PROVISIONAL : FIX_VERIFIED;
    return fix_save(ledger, standing->id, standing->fix.state, NULL, error) &&
           store_tree(ledger, verification, error) && json_array_append(made, verification) == 0;
}

/* A flapping alert that rests has neither ended nor gone on; the judge will soon say which. */
static bool settle_ended(struct ledger *ledger, struct standing *standing, json_t *made,
                         struct error *error) {
    const bool recovered = standing->episode.state == EPISODE_RECOVERED;
    const bool resting =
        standing->episode.state == EPISODE_OPEN && !episode_is_firing(&standing->episode);
    if (!recovered &&
        (resting || !standing->on_time || clock_now() - standing->fix.changed_at < standing->wait))
        return true;
    json_auto_t *execution = NULL;
    json_auto_t *verification = verification_new(standing, "verification");
    return store_load(ledger, "execution", field_text(verification, "execution"), &execution,
                      error) &&
           (recovered ? judge_recovered(ledger, standing, execution, verification, error)
                      : judge_unrecovered(ledger, standing, verification, error)) &&
           keep(ledger, standing, verification, made, error);
}

/* The first later one of the same condition that fired; a stray recovery makes one that did not. */
static bool load_next_episode(struct ledger *ledger, const struct episode *earlier,
                              struct episode *next, struct error *error) {
    AUTO_ROWS rows = sql_query(ledger,
                               "SELECT id FROM episodes WHERE number > ?1 AND firing <> ''"
                               " AND condition = (SELECT condition FROM episodes WHERE number = ?1)"
                               " ORDER BY number LIMIT 1",
                               "i", earlier->row);
    const struct id id = id_from(rows_next(&rows) ? rows_text(&rows, 0) : NULL);
    return rows_end(&rows, error) && episode_load(ledger, id.text, next, error);
}

/* It counts from its arrival, which may be long before a pipeline that was down could judge it. */
static bool arrival_of(struct ledger *ledger, const struct episode *episode, int64_t *arrival,
                       struct error *error) {
    json_auto_t *firing = NULL;
    if (!store_load(ledger, "event", episode->firing.text, &firing, error))
        return false;
    if (*field_text(firing, "receipt") == '\0' || !time_parse(field_text(firing, "at"), arrival))
        *arrival = episode->opened_at;
    return true;
}

static bool settle_provisional(struct ledger *ledger, struct standing *standing, json_t *made,
                               struct error *error) {
    struct episode next;
    int64_t back_at = 0;
    if (!load_next_episode(ledger, &standing->episode, &next, error) ||
        (next.state != EPISODE_UNKNOWN && !arrival_of(ledger, &next, &back_at, error)))
        return false;
    const bool came_back = next.state != EPISODE_UNKNOWN && back_at < quiet_until(standing);
    if (!came_back && (!standing->on_time || clock_now() < quiet_until(standing)))
        return true;
    json_auto_t *verification = verification_new(standing, "final verification");
    AUTO_FREE char *reason =
        xformat(came_back ? "the alert came back within %s of its end"
                          : "the alert ended after the fix began, and has been quiet for %s",
                duration_format(standing->quiet).text);
    conclude(verification, json_boolean(!came_back), reason);
    field_set_text(verification, "recovery", standing->episode.ending.text);
    field_set_text(verification, "follows", id_derive(standing->id, "verification").text);
    if (came_back)
        field_set_text(verification, "came_back_as", next.id.text);
    return keep(ledger, standing, verification, made, error);
}

static bool settle_interrupted(struct ledger *ledger, struct standing *standing, json_t *made,
                               struct error *error) {
    AUTO_CLAIM claim = CLAIM_NONE;
    json_auto_t *execution = NULL;
    if (!claim_try(&claim, ledger_folder(ledger), FIX_CLAIM, standing->id, error))
        return false;
    return !claim_held(&claim) ||
           (progress_settle(ledger, standing->proposal, standing->fix.steps, &execution, error) &&
            json_array_append(made, execution) == 0 &&
            fix_load(ledger, standing->id, &standing->fix, error));
}

/* A wait that began in the future, before the clock was put back, begins again now. */
static bool restart_wait(struct ledger *ledger, struct standing *standing, struct error *error) {
    struct fix *fix = &standing->fix;
    if (fix->changed_at <= clock_now())
        return true;
    fix->changed_at = clock_now();
    return fix_save(ledger, standing->id, fix->state, fix->steps, error);
}

static bool settle_one(struct ledger *ledger, struct standing *standing, json_t *made,
                       struct error *error) {
    if (!ledger_begin(ledger, error) || !fix_load(ledger, standing->id, &standing->fix, error) ||
        !store_load(ledger, "proposal", standing->id, &standing->proposal, error) ||
        !episode_load(ledger, field_text(standing->proposal, "episode"), &standing->episode, error))
        return false;
    if (standing->proposal == NULL)
        return true; /* The ledger was tampered with, which is for verify to say. */
    const struct fix *fix = &standing->fix;
    return restart_wait(ledger, standing, error) &&
           (fix->state != FIX_RUNNING || settle_interrupted(ledger, standing, made, error)) &&
           (fix->state != FIX_ENDED || settle_ended(ledger, standing, made, error)) &&
           (fix->state != FIX_PROVISIONAL || settle_provisional(ledger, standing, made, error));
}

bool settle_fixes(struct ledger *ledger, const struct config *config, bool on_time, json_t *made,
                  struct error *error) {
    const struct config_section *approve = config_find(config, "approve", "");
    AUTO_LIST proposals = {0};
    bool settled = fixes_unsettled(ledger, &proposals, error);
    for (size_t i = 0; settled && i < proposals.count; i++) {
        struct standing standing = {.id = proposals.items[i],
                                    .wait = config_duration(approve, "wait", DEFAULT_WAIT),
                                    .quiet = config_duration(approve, "quiet", DEFAULT_QUIET),
                                    .on_time = on_time};
        settled = settle_one(ledger, &standing, made, error);
        fix_release(&standing.fix);
        json_decref(standing.proposal);
    }
    return settled;
}
