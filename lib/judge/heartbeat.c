#include "judge/heartbeat.h"

#include "base/text.h"
#include "config/matcher.h"
#include "judge/episode.h"
#include "ledger/sql.h"
#include "record/record.h"

#include <stdlib.h>
#include <strings.h>

#define DEFAULT_GRACE MINUTE

/* For one that was never seen, the wait counts from when a judge first knew of it. */
static const char *const migrations[] = {
    "CREATE TABLE heartbeats (name TEXT PRIMARY KEY, known_at INTEGER NOT NULL,"
    "  beat_at INTEGER NOT NULL) WITHOUT ROWID;",
};

struct heartbeat {
    const struct config_section *section;
    struct matchers matchers;
};

bool heartbeats_start(struct heartbeats *heartbeats, struct ledger *ledger,
                      const struct config *config, struct error *error) {
    static const struct schema schema = {"heartbeats", migrations, COUNT(migrations)};
    *heartbeats = (struct heartbeats){.ledger = ledger,
                                      .items = xalloc(config->count, sizeof(struct heartbeat))};
    config_foreach (section, config, "heartbeat") {
        struct heartbeat *heartbeat = &heartbeats->items[heartbeats->count++];
        heartbeat->section = section;
        matchers_add_key(&heartbeat->matchers, section, "match");
    }
    return ledger_require(ledger, &schema, error);
}

void heartbeats_release(struct heartbeats *heartbeats) {
    for (size_t i = 0; i < heartbeats->count; i++)
        matchers_release(&heartbeats->items[i].matchers);
    free(heartbeats->items);
}

bool heartbeats_note(const struct heartbeats *heartbeats, const char *name, const json_t *record,
                     struct error *error) {
    const int64_t now = clock_now();
    int64_t at;
    if (!time_parse(field_text(record, "at"), &at) || at > now)
        at = now;
    /* A stored beat in the future means that the clock was put back. */
    return sql_write(heartbeats->ledger, error,
                     "INSERT INTO heartbeats VALUES (?1, ?2, ?2) ON CONFLICT (name)"
                     " DO UPDATE SET beat_at = ?2 WHERE beat_at < ?2 OR beat_at > ?3",
                     "tii", name, at, now);
}

static bool is_job_success(const struct heartbeat *heartbeat, const json_t *event) {
    const char *user = config_text(heartbeat->section, "user", NULL);
    return field_is(event, "status", "resolved") &&
           field_is(event, "rule", heartbeat->section->name) &&
           (user == NULL || text_is(field_text(event, "source") + strlen(JOB_SOURCE), user));
}

static bool is_watchdog(const struct heartbeat *heartbeat, const json_t *event) {
    const char *source = config_text(heartbeat->section, "source", NULL);
    if (source != NULL && !field_is(event, "source", source))
        return false;
    if (heartbeat->matchers.first != NULL)
        return matchers_hold(&heartbeat->matchers, event);
    /* A beat is held from people, so an alert that only resembles a job's name must not be one. */
    const char *name = heartbeat->section->name;
    return config_text(heartbeat->section, "user", NULL) == NULL &&
           (field_is(event, "rule", name) ||
            (field_is(event, "rule", "Watchdog") && strcasecmp(name, "Watchdog") == 0));
}

bool heartbeats_hear(const struct heartbeats *heartbeats, const json_t *event, bool *only_a_beat,
                     struct error *error) {
    const bool from_job = text_starts(field_text(event, "source"), JOB_SOURCE);
    *only_a_beat = false;
    for (size_t i = 0; i < heartbeats->count && !field_is(event, "source", HEARTBEAT_SOURCE); i++) {
        const struct heartbeat *heartbeat = &heartbeats->items[i];
        if (!(from_job ? is_job_success : is_watchdog)(heartbeat, event))
            continue;
        *only_a_beat = !from_job;
        if ((from_job || !field_is(event, "status", "resolved")) &&
            !heartbeats_note(heartbeats, heartbeat->section->name, event, error))
            return false;
    }
    return true;
}

static bool read_times(struct ledger *ledger, const char *name, int64_t *known_at, int64_t *beat_at,
                       struct error *error) {
    AUTO_ROWS rows =
        sql_query(ledger, "SELECT known_at, beat_at FROM heartbeats WHERE name = ?", "t", name);
    const bool known = rows_next(&rows);
    *known_at = known ? rows_integer(&rows, 0) : clock_now();
    *beat_at = known ? rows_integer(&rows, 1) : 0;
    return rows_end(&rows, error) &&
           (known || sql_write(ledger, error, "INSERT OR IGNORE INTO heartbeats VALUES (?, ?, 0)",
                               "ti", name, *known_at));
}

static json_t *make_event(const struct config_section *section, bool missed, int64_t beat_at) {
    const char *name = section->name;
    AUTO_FREE char *title = xformat("No heartbeat from %s", name);
    AUTO_FREE char *body = xformat("It is expected every %s, and %s%s.",
                                   duration_format(config_duration(section, "every", 0)).text,
                                   beat_at > 0 ? "was last heard at " : "has never been heard",
                                   beat_at > 0 ? time_format(beat_at).text : "");
    json_t *event = record_new("event", id_fresh().text);
    json_object_update_new(event,
                           json_pack("{s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:{s:s}, s:s, s:b}",
                                     "source", HEARTBEAT_SOURCE, "dialect", "heartbeat", "status",
                                     missed ? "firing" : "resolved", "level",
                                     config_text(section, "level", "critical"), "title", title,
                                     "body", body, "rule", "HeartbeatMissed", "labels", "heartbeat",
                                     name, "fingerprint", name, "raised", true));
    return event;
}

/* Leaves *event NULL if the episode already says what the beats do. */
static bool check_one(struct ledger *ledger, const struct config_section *section, json_t **event,
                      struct error *error) {
    int64_t known_at, beat_at;
    struct episode episode;
    if (!read_times(ledger, section->name, &known_at, &beat_at, error) ||
        !episode_load_latest(ledger, episode_condition(HEARTBEAT_SOURCE, section->name).text,
                             &episode, error))
        return false;
    const int64_t allowed =
        config_duration(section, "every", 0) + config_duration(section, "grace", DEFAULT_GRACE);
    const bool missed = clock_now() - (beat_at > 0 ? beat_at : known_at) > allowed;
    if (missed != episode_is_firing(&episode))
        *event = make_event(section, missed, beat_at);
    return true;
}

bool heartbeats_check(const struct heartbeats *heartbeats, json_t *events, struct error *error) {
    /* In turn, so that of two judges only one raises the event. */
    if (heartbeats->count > 0 && !ledger_begin(heartbeats->ledger, error))
        return false;
    for (size_t i = 0; i < heartbeats->count; i++) {
        json_t *event = NULL;
        if (!check_one(heartbeats->ledger, heartbeats->items[i].section, &event, error))
            return false;
        json_array_append_new(events, event);
    }
    return true;
}
