/*
 * An ack or a silence is stored at once, but may pass through this filter much later. So before a
 * watch disturbs anyone, it asks the judge's tables how the episode stands.
 */
#include "notify/watch.h"

#include "base/text.h"
#include "judge/judged.h"
#include "notify/audience.h"
#include "notify/card.h"
#include "notify/notice.h"
#include "json/field.h"

#define DEFAULT_REMINDER (30 * MINUTE)
#define DEFAULT_ESCALATION (15 * MINUTE)
#define NEVER INT64_MAX

/* No watch sleeps longer, so one that is due later was set before the clock was put back. */
#define LONGEST_SLEEP HOUR

struct watch {
    struct id episode;
    int64_t since;
    int64_t told_at;
    int64_t reminders;
    bool escalated;
    json_t *card;
};

struct plan {
    int64_t remind_at;
    int64_t escalate_at;
    const char *escalate_to;
};

static void watch_release(struct watch *watch) {
    json_decref(watch->card);
}

static const char *escalation_channel(const struct watcher *watcher, const json_t *event) {
    return config_text(routes_setting(watcher->routes, event, "escalate-to"), "escalate-to",
                       NO_CHANNEL);
}

static struct plan make_plan(const struct watcher *watcher, const struct watch *watch,
                             const json_t *event) {
    const struct routes *routes = watcher->routes;
    const int64_t every =
        config_duration(routes_setting(routes, event, "remind"), "remind", DEFAULT_REMINDER);
    const int64_t after = config_duration(routes_setting(routes, event, "escalate-after"),
                                          "escalate-after", DEFAULT_ESCALATION);
    const char *to = escalation_channel(watcher, event);
    return (struct plan){
        .remind_at = every > 0 ? watch->told_at + every : NEVER,
        .escalate_at = watch->escalated || text_is(to, NO_CHANNEL) ? NEVER : watch->since + after,
        .escalate_to = to};
}

static int64_t next_step(struct plan plan) {
    return plan.remind_at < plan.escalate_at ? plan.remind_at : plan.escalate_at;
}

static int64_t no_later(int64_t time, int64_t latest) {
    return time < latest ? time : latest;
}

static int64_t waking_time(int64_t due) {
    return no_later(due, clock_now() + LONGEST_SLEEP);
}

bool watch_begin(const struct watcher *watcher, const json_t *card, const json_t *event,
                 struct error *error) {
    const struct outbox *outbox = watcher->outbox;
    const struct watch watch = {.since = clock_now(), .told_at = clock_now()};
    /* With no episode it could not be acknowledged, and with no channel nobody is listening. */
    if (!field_is(card, "importance", "critical") || *field_text(card, "episode") == '\0' ||
        config_next(outbox->config, "channel", NULL) == NULL)
        return true;
    AUTO_FREE char *text = tree_text(card);
    return sql_write(
        outbox->ledger, error,
        "INSERT INTO watches VALUES (?1, ?2, ?3, ?4, ?4, 0, 0, ?5) ON CONFLICT (episode, config)"
        " DO UPDATE SET due = ?3, since = ?4, told_at = ?4, card = ?5",
        "ttiit", field_text(card, "episode"), outbox->config->path,
        waking_time(next_step(make_plan(watcher, &watch, event))), watch.since, text);
}

/* An escalation with no topic is a rejection's, which no ack answers. */
bool watch_end(const struct watcher *watcher, const char *episode, struct error *error) {
    const struct outbox *outbox = watcher->outbox;
    return sql_write(outbox->ledger, error, "DELETE FROM watches WHERE episode = ? AND config = ?",
                     "tt", episode, outbox->config->path) &&
           sql_write(
               outbox->ledger, error,
               "DELETE FROM outbox INDEXED BY outbox_by_episode WHERE episode = ? AND config = ?"
               " AND kind IN ('reminder', 'escalation') AND topic <> ''",
               "tt", episode, outbox->config->path);
}

static bool find_due(const struct outbox *outbox, struct watch *watch, struct error *error) {
    watch_release(watch);
    *watch = (struct watch){0};
    AUTO_ROWS rows = sql_query(
        outbox->ledger,
        "SELECT episode, since, told_at, reminders, escalated, card FROM watches"
        " WHERE rowid = coalesce("
        "  (SELECT rowid FROM watches WHERE config = ?1 AND due <= ?2 ORDER BY due LIMIT 1),"
        "  (SELECT rowid FROM watches WHERE config = ?1 AND due > ?2 + ?3 LIMIT 1))",
        "tii", outbox->config->path, clock_now(), LONGEST_SLEEP);
    if (rows_next(&rows))
        *watch = (struct watch){.episode = id_from(rows_text(&rows, 0)),
                                .since = no_later(rows_integer(&rows, 1), clock_now()),
                                .told_at = no_later(rows_integer(&rows, 2), clock_now()),
                                .reminders = rows_integer(&rows, 3),
                                .escalated = rows_integer(&rows, 4) != 0,
                                .card = tree_parse(rows_text(&rows, 5))};
    return rows_end(&rows, error);
}

static bool save(const struct outbox *outbox, const struct watch *watch, int64_t due,
                 struct error *error) {
    return sql_write(
        outbox->ledger, error,
        "UPDATE watches SET due = ?, since = ?, told_at = ?, reminders = ?, escalated = ?"
        " WHERE episode = ? AND config = ?",
        "iiiiitt", waking_time(due), watch->since, watch->told_at, watch->reminders,
        (int64_t)watch->escalated, watch->episode.text, outbox->config->path);
}

/* A channel that is behind gets the newest reminder in place of the last, not as well. */
static bool remind(const struct outbox *outbox, struct watch *watch, json_t *audience,
                   struct list *called, struct error *error) {
    json_auto_t *card =
        notice_reminder(watch->card, ++watch->reminders, clock_now() - watch->since);
    watch->told_at = clock_now();
    if (!sql_write(
            outbox->ledger, error,
            "DELETE FROM outbox INDEXED BY outbox_by_episode WHERE episode = ? AND config = ?"
            " AND kind = 'reminder'",
            "tt", watch->episode.text, outbox->config->path))
        return false;
    const char *channel;
    json_t *topic;
    json_object_foreach (audience, channel, topic) {
        if (!outbox_add(outbox, card, channel, json_string_value(topic), called, error))
            return false;
    }
    return true;
}

/* The audience has a topic for the episode, even if its verdict went nowhere that still stands. */
static bool find_audience(const struct watcher *watcher, const char *episode, const json_t *event,
                          json_t *audience, struct error *error) {
    if (!audience_add(watcher->outbox, episode, audience, error))
        return false;
    if (json_object_size(audience) == 0)
        json_object_update_new(audience, routes_choose(watcher->routes, event));
    return true;
}

static bool post_escalation(const struct outbox *outbox, const json_t *card, json_t *audience,
                            const char *channel, struct list *called, struct error *error) {
    const json_t *topic = json_object_get(audience, channel);
    if (topic == NULL)
        topic = json_object_iter_value(json_object_iter(audience));
    return outbox_add(outbox, card, channel, json_string_value(topic), called, error);
}

static bool escalate(const struct outbox *outbox, struct watch *watch, json_t *audience,
                     const char *channel, struct list *called, struct error *error) {
    json_auto_t *card = notice_escalation(watch->card, clock_now() - watch->since);
    watch->escalated = true;
    return post_escalation(outbox, card, audience, channel, called, error);
}

static bool disturb(const struct watcher *watcher, struct watch *watch, const json_t *event,
                    struct list *called, struct error *error) {
    const struct outbox *outbox = watcher->outbox;
    const struct plan plan = make_plan(watcher, watch, event);
    json_auto_t *audience = json_object();
    return find_audience(watcher, watch->episode.text, event, audience, error) &&
           (plan.remind_at > clock_now() || remind(outbox, watch, audience, called, error)) &&
           (plan.escalate_at > clock_now() ||
            escalate(outbox, watch, audience, plan.escalate_to, called, error)) &&
           save(outbox, watch, next_step(make_plan(watcher, watch, event)), error);
}

static bool has_ended(const struct episode *episode) {
    return episode->state == EPISODE_RECOVERED || episode->state == EPISODE_EXPIRED;
}

bool watch_escalate_rejection(const struct watcher *watcher, const json_t *rejection,
                              struct list *called, struct error *error) {
    const struct outbox *outbox = watcher->outbox;
    const char *id = field_text(rejection, "episode");
    struct episode episode;
    json_auto_t *firing = NULL;
    if (!episode_load(outbox->ledger, id, &episode, error) ||
        !judged_load(outbox->ledger, episode.firing.text, &firing, error))
        return false;
    const json_t *event = firing != NULL ? firing : rejection;
    const char *channel = escalation_channel(watcher, event);
    if (has_ended(&episode) || text_is(channel, NO_CHANNEL))
        return true;
    json_auto_t *verdict = card_for(firing);
    json_auto_t *card = notice_rejected(verdict, rejection);
    json_auto_t *audience = json_object();
    return find_audience(watcher, id, event, audience, error) &&
           post_escalation(outbox, card, audience, channel, called, error) &&
           sql_write(outbox->ledger, error,
                     "UPDATE watches SET escalated = 1 WHERE episode = ? AND config = ?", "tt", id,
                     outbox->config->path);
}

static bool attend(struct watcher *watcher, struct watch *watch, struct list *called,
                   struct error *error) {
    struct ledger *ledger = watcher->outbox->ledger;
    struct episode episode;
    json_auto_t *firing = NULL;
    if (!episode_load(ledger, watch->episode.text, &episode, error) ||
        !judged_load(ledger, episode.firing.text, &firing, error))
        return false;
    if (episode.acked || has_ended(&episode))
        return watch_end(watcher, watch->episode.text, error);
    const json_t *event = firing != NULL ? firing : watch->card;
    struct id silence;
    int64_t quiet_until;
    if (!silences_find(&watcher->silences, event, &silence, &quiet_until, error))
        return false;
    if (quiet_until == 0 && (episode.held_by.text[0] != '\0' || episode.flap == FLAP_RESTING))
        quiet_until = clock_now() + MINUTE;
    return quiet_until > 0 ? save(watcher->outbox, watch, quiet_until, error)
                           : disturb(watcher, watch, event, called, error);
}

bool watch_attend(struct watcher *watcher, struct list *called, bool *found, struct error *error) {
    const struct outbox *outbox = watcher->outbox;
    AUTO(watch_release) struct watch watch = {0};
    /* Looked for twice, because most ticks find nothing and should not take the turn. */
    if (!find_due(outbox, &watch, error) ||
        (watch.card != NULL &&
         (!ledger_begin(outbox->ledger, error) || !find_due(outbox, &watch, error))))
        return false;
    *found = watch.card != NULL;
    return !*found || attend(watcher, &watch, called, error);
}
