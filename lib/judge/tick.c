#include "judge/tick.h"

#include "judge/judged.h"

/* The episode is saved first, with its cause gone, so nothing that follows can leave it due. */
static bool raise_about(struct judge *judge, const struct episode *episode, const char *status,
                        const char *notice, struct buffer *lines, struct error *error) {
    json_auto_t *event = NULL;
    return episode_save(judge->ledger, episode, NULL, error) &&
           judge_restate(judge, episode, status, notice, &event, error) &&
           judge_raise(judge, event, lines, error);
}

static bool settle(struct judge *judge, struct episode *episode, struct buffer *lines,
                   struct error *error) {
    const bool resting = episode->flap == FLAP_RESTING;
    episode->flap = FLAP_NONE;
    episode->settle_at = 0;
    return raise_about(judge, episode, resting ? "resolved" : "firing",
                       resting ? "It has stopped flapping."
                               : "It has stopped flapping, and is still firing.",
                       lines, error);
}

static bool review(struct judge *judge, struct episode *episode, struct buffer *lines,
                   struct error *error) {
    struct episode holder;
    if (!episode_load(judge->ledger, episode->held_by.text, &holder, error))
        return false;
    episode->review_at = 0;
    if (episode->flap == FLAP_RESTING) /* It is not firing just now; settling will tell. */
        return episode_save(judge->ledger, episode, NULL, error);
    const char *notice = "Its silence has ended, and it is still firing.";
    if (holder.state != EPISODE_UNKNOWN)
        notice = "The alert that inhibited it has ended, and it is still firing.";
    else if (episode->held_by.text[0] == '\0')
        notice = "A model had held it, and a person has ruled it useful.";
    return raise_about(judge, episode, "firing", notice, lines, error);
}

/* A missed heartbeat is never restated, but we know that it is still missed. */
static bool expire(struct judge *judge, struct episode *episode, struct buffer *lines,
                   struct error *error) {
    json_auto_t *firing = NULL;
    if (!judged_load(judge->ledger, episode->firing.text, &firing, error))
        return false;
    const bool missed =
        field_is(firing, "source", HEARTBEAT_SOURCE) &&
        config_find(judge->config, "heartbeat", field_text(firing, "fingerprint")) != NULL;
    if (!missed && !episode_is_put_off(episode))
        return judge_expire(judge, episode, lines, error);
    episode->heard_at = clock_now();
    return episode_save(judge->ledger, episode, NULL, error);
}

bool tick_episodes(struct judge *judge, struct buffer *lines, bool *more, struct error *error) {
    const int64_t heard_before = clock_now() - judge->expiry;
    struct episode episode;
    *more = false;
    /* A calm that began in the future, before the clock was put back, begins again now. */
    if (!episodes_settle_by(judge->ledger, clock_now() + judge->flap_settle, error))
        return false;
    /* Looked for twice, because most ticks find nothing and should not take the turn. */
    if (!silences_sweep(judge->ledger, error) ||
        !episode_load_due(judge->ledger, heard_before, &episode, error) ||
        (episode.state == EPISODE_OPEN &&
         (!ledger_begin(judge->ledger, error) ||
          !episode_load_due(judge->ledger, heard_before, &episode, error))))
        return false;
    *more = episode.state == EPISODE_OPEN;
    if (!*more)
        return true;
    const bool settled = episode.settle_at > 0 && episode.settle_at <= clock_now();
    if (episode.heard_at <= heard_before && !(settled && episode.flap == FLAP_RESTING))
        return expire(judge, &episode, lines, error);
    return (settled ? settle : review)(judge, &episode, lines, error);
}

bool tick_heartbeats(struct judge *judge, struct buffer *lines, struct error *error) {
    json_auto_t *events = json_array();
    bool raised = heartbeats_check(&judge->heartbeats, events, error);
    for (size_t i = 0; raised && i < json_array_size(events); i++)
        raised = judge_raise(judge, json_array_get(events, i), lines, error);
    return raised;
}

/* Whether the event says other than its episode does. */
static bool is_news(struct judge *judge, const json_t *event, bool *news, struct error *error) {
    struct episode episode;
    if (!episode_load_latest(judge->ledger, judge_condition(event).text, &episode, error))
        return false;
    *news = field_is(event, "status", "firing") != episode_is_firing(&episode);
    return true;
}

bool tick_configuration(struct judge *judge, struct buffer *lines, struct error *error) {
    const struct config *config = judge->config;
    json_auto_t *event = record_new("event", id_fresh().text);
    AUTO_FREE char *body =
        config->fault != NULL
            ? xformat("%s\nThat section is left out until it is mended.", config->fault)
            : xstrdup("");
    json_object_update_new(
        event, json_pack("{s:s, s:s, s:s, s:s, s:o, s:s, s:{}, s:o, s:b}", "source", "hookline",
                         "status", config->fault != NULL ? "firing" : "resolved", "level", "high",
                         "title", "hookline's configuration is broken", "body", tree_string(body),
                         "rule", "HooklineBrokenConfiguration", "labels", "fingerprint",
                         tree_string(config->path), "raised", true));
    bool news;
    /* Asked again in turn, so that of two judges only one raises it. */
    if (!is_news(judge, event, &news, error) ||
        (news && (!ledger_begin(judge->ledger, error) || !is_news(judge, event, &news, error))))
        return false;
    return !news || judge_raise(judge, event, lines, error);
}
