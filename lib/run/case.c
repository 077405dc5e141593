/*
 * Alerts are related if they have the same source and rule, or the same "case-by" labels. Related
 * alerts about different things on this host, such as two mount points, need different checks, so
 * the first few of those each get a case. Past that it is a storm, and the rest join the latest.
 */
#include "run/case.h"

#include "base/digest.h"
#include "config/matcher.h"
#include "engine/engine.h"
#include "ledger/sql.h"
#include "json/field.h"

#define DEFAULT_WINDOW (10 * MINUTE)

enum { MOST_CASES_OF_A_KIND = 3 };

struct likeness {
    struct digest family;
    struct digest subject;
    bool alone; /* Nothing is related to it. */
};

/* Adds the event's value for each name. Returns whether it has any. */
static bool add_values(struct buffer *key, const json_t *event, const struct list *names) {
    bool any = false;
    for (size_t i = 0; i < names->count; i++) {
        const char *value = matcher_subject(event, names->items[i]);
        buffer_add(key, value, strlen(value) + 1);
        any = any || *value != '\0';
    }
    return any;
}

static struct likeness likeness_of(const struct config *config, const json_t *event) {
    AUTO_LIST by = {0};
    AUTO_LIST things = {0};
    AUTO_BUFFER family = {0};
    AUTO_BUFFER subject = {0};
    config_list(config_find(config, "probe", ""), "case-by", &by);
    const bool never = list_has(&by, "none");
    buffer_add(&family, config->path, strlen(config->path) + 1);
    if (!add_values(&family, event, &by)) {
        AUTO_LIST usual = {0};
        list_split(&usual, *field_text(event, "rule") != '\0' ? "source rule" : "source title",
                   " ");
        list_split(&things, "mountpoint mount path file unit name port", " ");
        add_values(&family, event, &usual);
    }
    add_values(&subject, event, &things);
    return (struct likeness){.family = digest_of(family.data, family.length),
                             .subject = digest_of(buffer_text(&subject), subject.length),
                             .alone = never || json_is_true(json_object_get(event, "task"))};
}

/*
 * A case takes no second episode of a condition, nor any once all its alerts have ended. Runbooks
 * alone cost nothing, so without a model only unfinished cases count towards a storm.
 */
static bool find_case(const struct queue *queue, const json_t *event,
                      const struct likeness *likeness, struct id *thread, struct error *error) {
    const int64_t window =
        config_duration(config_find(queue->config, "probe", ""), "case-window", DEFAULT_WINDOW);
    const bool paid = probe_has_model(queue->config);
    AUTO_ROWS rows = sql_query(
        queue->ledger,
        "SELECT thread, subject = ?2, open FROM cases AS this"
        " WHERE rowid IN (SELECT rowid FROM cases WHERE family = ?1 AND opened_at > ?3"
        "   AND opened_at <= ?5" /* Else the clock has been put back since. */
        "   UNION SELECT rowid FROM cases WHERE family = ?1 AND open)"
        " AND EXISTS (SELECT 1 FROM case_members WHERE thread = this.thread AND firing)"
        " AND NOT EXISTS (SELECT 1 FROM case_members WHERE thread = this.thread AND fingerprint = "
        "?4)"
        " ORDER BY rowid DESC",
        "bbiti", likeness->family.bytes, sizeof likeness->family.bytes, likeness->subject.bytes,
        sizeof likeness->subject.bytes, clock_now() - window, field_text(event, "fingerprint"),
        clock_now() + MINUTE);
    struct id latest = {0};
    int counted = 0;
    while (thread->text[0] == '\0' && rows_next(&rows)) {
        if (rows_integer(&rows, 1) != 0)
            *thread = id_from(rows_text(&rows, 0));
        else if ((paid || rows_integer(&rows, 2) != 0) && counted++ == 0)
            latest = id_from(rows_text(&rows, 0));
    }
    if (thread->text[0] == '\0' && counted >= MOST_CASES_OF_A_KIND)
        *thread = latest;
    return rows_end(&rows, error);
}

static bool join(const struct queue *queue, const char *thread, const json_t *event,
                 struct error *error) {
    AUTO_FREE char *line = tree_text(event);
    return sql_write(queue->ledger, error,
                     "INSERT OR IGNORE INTO case_members SELECT ?, thread, ?, 1, iif(open, ?, "
                     "NULL) FROM cases WHERE thread = ?",
                     "tttt", field_text(event, "episode"), field_text(event, "fingerprint"), line,
                     thread);
}

bool case_open(const struct queue *queue, const struct run *run, struct error *error) {
    const struct likeness likeness = likeness_of(queue->config, run->event);
    return queue_add(queue, run, error) &&
           sql_write(queue->ledger, error, "INSERT OR IGNORE INTO cases VALUES (?, ?, ?, ?, 1)",
                     "tbbi", run->thread.text, likeness.family.bytes,
                     likeness.alone ? 0 : sizeof likeness.family.bytes, likeness.subject.bytes,
                     sizeof likeness.subject.bytes, clock_now()) &&
           join(queue, run->thread.text, run->event, error);
}

bool case_admit(const struct queue *queue, json_t *event, struct error *error) {
    const char *episode = field_text(event, "episode");
    struct id thread;
    if (!ledger_begin(queue->ledger, error) || !case_thread_of(queue, episode, &thread, error))
        return false;
    if (thread.text[0] != '\0')
        return true;
    const struct likeness likeness = likeness_of(queue->config, event);
    if (!likeness.alone && !find_case(queue, event, &likeness, &thread, error))
        return false;
    if (thread.text[0] != '\0')
        return join(queue, thread.text, event, error);
    thread = id_derive(episode, "report");
    return case_open(queue, &(struct run){.id = thread, .thread = thread, .event = event}, error);
}

bool case_thread_of(const struct queue *queue, const char *episode, struct id *thread,
                    struct error *error) {
    AUTO_ROWS rows =
        sql_query(queue->ledger, "SELECT thread FROM case_members WHERE episode = ?", "t", episode);
    *thread = id_from(rows_next(&rows) ? rows_text(&rows, 0) : NULL);
    return rows_end(&rows, error);
}

bool case_note_ended(const struct queue *queue, const char *episode, struct error *error) {
    struct id thread; /* Most episodes have no case, and need no turn at writing. */
    return case_thread_of(queue, episode, &thread, error) &&
           (thread.text[0] == '\0' ||
            sql_write(queue->ledger, error, "UPDATE case_members SET firing = 0 WHERE episode = ?",
                      "t", episode));
}

bool case_match(const struct queue *queue, const char *typed, struct list *threads,
                struct error *error) {
    AUTO_ROWS rows = sql_query(queue->ledger,
                               "SELECT DISTINCT thread FROM case_members WHERE episode >= ?1 AND "
                               "episode < ?1 || '~' LIMIT 2",
                               "t", typed);
    while (rows_next(&rows))
        list_add(threads, rows_text(&rows, 0));
    return rows_end(&rows, error);
}

bool case_close(const struct queue *queue, const char *thread, struct error *error) {
    return sql_write(queue->ledger, error, "UPDATE cases SET open = 0 WHERE thread = ?", "t",
                     thread) &&
           sql_write(queue->ledger, error,
                     "UPDATE case_members SET event = NULL WHERE thread = ? AND event IS NOT NULL",
                     "t", thread);
}
