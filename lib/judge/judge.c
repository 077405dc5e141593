#include "judge/judge.h"

#include "base/text.h"
#include "base/utf8.h"
#include "judge/floor.h"
#include "judge/gate.h"
#include "judge/judged.h"

bool judge_start(struct judge *judge, struct ledger *ledger, const struct config *config,
                 struct error *error) {
    const struct config_section *section = config_find(config, "judge", "");
    *judge = (struct judge){.ledger = ledger,
                            .config = config,
                            .has_model = config_text(section, "model", NULL) != NULL,
                            .expiry = config_duration(section, "expire", 25 * HOUR),
                            .late = config_duration(section, "late", HOUR),
                            .flap_count = config_number(section, "flap-count", 4),
                            .flap_window = config_duration(section, "flap-window", 30 * MINUTE),
                            .flap_settle = config_duration(section, "flap-settle", 15 * MINUTE),
                            .reuse = reuse_settings(ledger, config)};
    return silences_start(&judge->silences, ledger, config, error) &&
           reuse_prepare(ledger, error) &&
           heartbeats_start(&judge->heartbeats, ledger, config, error) &&
           inhibitions_start(&judge->inhibitions, ledger, config, error);
}

void judge_release(struct judge *judge) {
    silences_release(&judge->silences);
    inhibitions_release(&judge->inhibitions);
    heartbeats_release(&judge->heartbeats);
}

/* An event that a user's own program wrote may have no fingerprint; it must still reach people. */
struct id judge_condition(const json_t *event) {
    /* With no recovery to pair, another rule about the same thing is news: "failed" after "ok". */
    if (json_is_false(json_object_get(event, "recovers")) && *field_text(event, "rule") != '\0')
        return episode_condition(
            field_text(event, "source"),
            digest_hex(digest_of_pair(field_text(event, "fingerprint"), field_text(event, "rule")))
                .text);
    if (*field_text(event, "fingerprint") != '\0')
        return episode_condition(field_text(event, "source"), field_text(event, "fingerprint"));
    AUTO_FREE char *labels = json_dumps(json_object_get(event, "labels"), JSON_SORT_KEYS);
    return episode_condition(
        field_text(event, "source"),
        digest_hex(digest_of_pair(field_text(event, "title"), labels != NULL ? labels : "")).text);
}

/* The adapter gives the time of receipt where a sender gave none. */
static int64_t stated_start(const json_t *event) {
    int64_t start;
    const bool telling = !field_is(event, "started_at", field_text(event, "at")) &&
                         !json_is_true(json_object_get(event, "task")) &&
                         !json_is_true(json_object_get(event, "reopens")) &&
                         !json_is_true(json_object_get(event, "raised"));
    return telling && time_parse(field_text(event, "started_at"), &start) && start > 0 ? start : 0;
}

static bool open_episode(struct judge *judge, struct hearing *hearing, int64_t started_at,
                         struct error *error) {
    int64_t earlier = 0;
    if (hearing->episode.state != EPISODE_UNKNOWN &&
        !episodes_count_since(judge->ledger, hearing->condition.text,
                              clock_now() - judge->flap_window, &earlier, error))
        return false;
    const bool flaps = judge->flap_count > 1 && earlier + 1 >= judge->flap_count;
    hearing->episode = (struct episode){.id = id_derive(hearing->record->id.text, "episode"),
                                        .state = EPISODE_OPEN,
                                        .started_at = started_at,
                                        .opened_at = clock_now(),
                                        .flap = flaps ? FLAP_FIRING : FLAP_NONE,
                                        .settle_at = flaps ? clock_now() + judge->flap_settle : 0};
    return true;
}

/* The free routes, in order. Leaves *verdict NULL only if a model should be asked. */
static bool find_verdict(struct judge *judge, const struct hearing *hearing, const char *held,
                         json_t **verdict, struct error *error) {
    if (judge->has_model &&
        !reuse_find(&judge->reuse, hearing->event, hearing->condition.text, verdict, error))
        return false;
    const char *degraded = !judge->has_model ? "no model is configured"
                           : held != NULL    ? "it was held, so no model was asked"
                                             : hearing->no_model;
    if (*verdict == NULL && degraded != NULL)
        *verdict = floor_verdict(hearing->event, degraded);
    return true;
}

/* A level that a silence or an inhibitor kept from people is still news when they let go. */
static void follow_level(const struct passage *passage, const struct hearing *hearing,
                         const json_t *verdict, struct episode *episode) {
    const enum level level = level_from_name(field_text(hearing->event, "level"), LEVEL_MEDIUM);
    const bool put_off = passage->held_by.text[0] != '\0', untold = episode->announced_at == 0;
    if (passage->opens || passage->level_rose || passage->held == NULL || put_off)
        episode->firing = hearing->record->id;
    if (untold ? !text_is(passage->held, "repeat") : passage->level_rose && !put_off) {
        episode->level = level;
        episode->importance = level_from_name(field_text(verdict, "importance"), level);
    }
}

static void follow_firing(const struct passage *passage, const struct hearing *hearing,
                          const json_t *verdict, struct episode *episode) {
    if (episode->flap == FLAP_RESTING) {
        episode->flap = FLAP_FIRING;
        episode->settle_at = clock_now() + passage->judge->flap_settle;
    }
    follow_level(passage, hearing, verdict, episode);
    if (passage->started_at > 0)
        episode->started_at = passage->started_at;
    if (!text_is(passage->held, "repeat")) {
        episode->held_by = passage->held_by;
        episode->review_at = passage->held_until;
    }
    episode->quieted = episode->quieted || text_is(passage->held, "quiet");
    episode->overruled = episode->overruled || json_object_get(verdict, "overruled") != NULL;
    if (passage->held == NULL)
        episode->announced_at = clock_now();
    if (!passage->raised || passage->opens || passage->held == NULL)
        episode->heard_at = clock_now();
}

static bool hear_firing(struct passage *passage, struct hearing *hearing, json_t *changes,
                        struct error *error) {
    struct judge *judge = passage->judge;
    struct episode *episode = &hearing->episode;
    passage->opens = episode->state != EPISODE_OPEN;
    passage->level_rose = !passage->opens && level_from_name(field_text(hearing->event, "level"),
                                                             LEVEL_MEDIUM) > episode->level;
    json_auto_t *verdict = NULL;
    if ((passage->opens && !open_episode(judge, hearing, passage->started_at, error)) ||
        !gates_pass_firing(passage, error) ||
        !find_verdict(judge, hearing, passage->held, &verdict, error))
        return false;
    hearing->wants_model = verdict == NULL;
    if (hearing->wants_model)
        return true;
    gates_note(passage, "quiet", json_is_false(json_object_get(verdict, "wake")));
    json_object_set(changes, "verdict", verdict);
    if (text_is(passage->held, "late"))
        field_set_text(changes, "episode", passage->previous->id.text);
    if (text_is(passage->held, "late") || passage->only_a_beat)
        return true;

    if (passage->held == NULL && episode->flap != FLAP_NONE && !passage->raised)
        field_set_text(changes, "notice",
                       "It is flapping, so its ups and downs are held until it settles.");
    follow_firing(passage, hearing, verdict, episode);
    field_set_text(changes, "episode", episode->id.text);
    return episode_save(judge->ledger, episode, hearing->condition.text, error) &&
           inhibitions_offer(&judge->inhibitions, hearing->event, episode->id.text, error);
}

/* A new verdict: that of the episode's firing, at no cost. */
static json_t *inherit_verdict(const json_t *firing, const json_t *event) {
    json_t *verdict = json_copy(json_object_get(firing, "verdict"));
    if (verdict == NULL)
        verdict = floor_verdict(event, NULL);
    json_object_del(verdict, "degraded");
    field_set_text(verdict, "route", "recovery");
    field_set_integer(verdict, "cost_usd", 0);
    return verdict;
}

static bool close_episode(struct judge *judge, struct episode *episode, enum episode_state state,
                          struct id ending, const char *condition, struct error *error) {
    episode->state = state;
    episode->ending = ending;
    episode->closed_at = clock_now();
    return episode_save(judge->ledger, episode, condition, error) &&
           inhibitions_withdraw(&judge->inhibitions, episode->id.text, error);
}

static bool follow_recovery(const struct passage *passage, struct hearing *hearing,
                            struct error *error) {
    struct judge *judge = passage->judge;
    struct episode *episode = &hearing->episode;
    if (text_is(passage->held, "flapping")) {
        if (episode->flap == FLAP_FIRING)
            episode->settle_at = clock_now() + judge->flap_settle;
        episode->flap = FLAP_RESTING;
        episode->heard_at = clock_now();
        return episode_save(judge->ledger, episode, NULL, error);
    }
    /* One that overtook its firing leaves a closed episode, so that the firing is known as late. */
    if (episode->state == EPISODE_UNKNOWN || episode->state == EPISODE_RECOVERED) {
        if (passage->started_at <= episode->started_at)
            return true;
        const bool stated = !json_is_false(json_object_get(hearing->event, "level_stated"));
        const enum level level =
            level_from_name(stated ? field_text(hearing->event, "level") : "", LEVEL_CRITICAL);
        *episode = (struct episode){.id = id_derive(hearing->record->id.text, "episode"),
                                    .level = level,
                                    .importance = level};
    }
    if (passage->started_at > episode->started_at)
        episode->started_at = passage->started_at;
    return close_episode(judge, episode, EPISODE_RECOVERED, hearing->record->id,
                         hearing->condition.text, error);
}

static bool hear_recovery(struct passage *passage, struct hearing *hearing, json_t *changes,
                          struct error *error) {
    struct judge *judge = passage->judge;
    const struct episode *episode = &hearing->episode;
    json_auto_t *firing = NULL;
    if (!judged_load(judge->ledger, episode->firing.text, &firing, error))
        return false;
    json_object_set_new(changes, "verdict", inherit_verdict(firing, hearing->event));
    if (json_is_false(json_object_get(hearing->event, "level_stated")))
        field_copy(changes, firing, "level");
    gates_pass_recovery(passage);
    if (passage->only_a_beat || text_is(passage->held, "late"))
        return true;
    if (!follow_recovery(passage, hearing, error))
        return false;
    /* A job that reports each success must not add to the story of its last failure for ever. */
    if (episode->state == EPISODE_OPEN ||
        (episode->state == EPISODE_RECOVERED && clock_now() - episode->closed_at <= judge->late))
        field_set_text(changes, "episode", episode->id.text);
    return true;
}

static bool keep(struct judge *judge, const char *id, const struct buffer *line,
                 struct buffer *lines, struct error *error) {
    buffer_add(lines, line->data, line->length);
    buffer_add_byte(lines, '\n');
    return judged_keep(judge->ledger, id, line, error);
}

/* The verdict must not take a line past the limit, or the next stage would refuse the alert. */
static void amend_to_fit(struct buffer *line, const struct hearing *hearing, json_t *changes) {
    enum { KEPT_OF_BODY = 1024 * 1024 };
    record_amend(line, hearing->record, changes);
    if (line->length <= RECORD_LINE_LIMIT)
        return;
    const char *body = field_text(hearing->event, "body");
    AUTO_FREE char *cut =
        xformat("hook-judge: the event was over the limit of 128 MiB once judged, so this is cut"
                "\n\n%.*s",
                (int)utf8_fit(body, strlen(body), KEPT_OF_BODY), body);
    field_set_text(changes, "body", cut);
    buffer_clear(line);
    record_amend(line, hearing->record, changes);
}

static bool decide(struct judge *judge, struct hearing *hearing, struct buffer *lines,
                   struct error *error) {
    struct episode *episode = &hearing->episode;
    const bool resolved = field_is(hearing->event, "status", "resolved");
    hearing->condition = judge_condition(hearing->event);
    if (!episode_load_latest(judge->ledger, hearing->condition.text, episode, error) ||
        (!resolved && episode->state == EPISODE_OPEN &&
         clock_now() - episode->heard_at >= judge->expiry && !episode_is_put_off(episode) &&
         !judge_expire(judge, episode, lines, error)))
        return false;

    const struct episode previous = *episode;
    json_auto_t *changes = json_pack("{s:n, s:n, s:[]}", "episode", "held", "gates");
    struct passage passage = {.judge = judge,
                              .event = hearing->event,
                              .episode = episode,
                              .previous = &previous,
                              .started_at = stated_start(hearing->event),
                              .raised = json_is_true(json_object_get(hearing->event, "raised")),
                              .gates = json_object_get(changes, "gates")};
    if (!heartbeats_hear(&judge->heartbeats, hearing->event, &passage.only_a_beat, error) ||
        !(resolved ? hear_recovery : hear_firing)(&passage, hearing, changes, error))
        return false;
    if (hearing->wants_model)
        return true;
    field_set_text(changes, "held", passage.held);
    AUTO_BUFFER line = {0};
    amend_to_fit(&line, hearing, changes);
    return keep(judge, hearing->record->id.text, &line, lines, error);
}

bool judge_event(struct judge *judge, struct hearing *hearing, struct buffer *lines,
                 struct error *error) {
    AUTO_BUFFER line = {0};
    hearing->wants_model = false;
    if (!ledger_begin(judge->ledger, error) ||
        !judged_recall_event(judge->ledger, hearing->record, &line, error))
        return false;
    /* Another ledger's notice of expiry is no firing. */
    if (line.length == 0 && field_is(hearing->event, "status", "expired"))
        buffer_add(&line, hearing->record->line, hearing->record->length);
    if (line.length == 0)
        return decide(judge, hearing, lines, error);
    buffer_add(lines, line.data, line.length);
    buffer_add_byte(lines, '\n');
    return true;
}

bool judge_raise(struct judge *judge, const json_t *event, struct buffer *lines,
                 struct error *error) {
    AUTO_FREE char *line = tree_text(event);
    AUTO_SCANNER scanner = {0};
    struct record record;
    if (record_read(&record, &scanner, line, strlen(line)) != NULL)
        return fail(error, EX_SOFTWARE, "cannot read an event of our own");
    struct hearing hearing = {
        .record = &record, .event = event, .no_model = "the judge raised it itself"};
    return judge_event(judge, &hearing, lines, error);
}

bool judge_restate(struct judge *judge, const struct episode *episode, const char *status,
                   const char *notice, json_t **event, struct error *error) {
    static const char *const dropped[] = {"receipt", "episode", "held", "gates", "verdict"};
    json_auto_t *firing = NULL;
    if (!judged_load(judge->ledger, episode->firing.text, &firing, error))
        return false;
    *event = record_new("event", id_fresh().text);
    json_object_update_missing(*event, firing);
    for (size_t i = 0; i < COUNT(dropped); i++)
        json_object_del(*event, dropped[i]);
    field_set_text(*event, "status", status);
    json_object_set_new(*event, "raised", json_true());
    field_set_text(*event, "notice", notice);
    return true;
}

bool judge_expire(struct judge *judge, struct episode *episode, struct buffer *lines,
                  struct error *error) {
    AUTO_FREE char *notice =
        xformat("Nothing has been heard of it since %s. That is not a recovery.",
                time_format(episode->heard_at).text);
    json_auto_t *event = NULL;
    if (!judge_restate(judge, episode, "expired", notice, &event, error))
        return false;
    json_auto_t *gates = json_array();
    struct passage passage = {.gates = gates};
    gates_note(&passage, "unseen", episode->announced_at == 0);
    /* Nobody waits for the end of a log line, or hears daily of an open ticket. */
    gates_note(&passage, "one-off",
               json_is_false(json_object_get(event, "recovers")) ||
                   json_is_true(json_object_get(event, "task")));
    field_set_text(event, "episode", episode->id.text);
    field_set_text(event, "held", passage.held);
    json_object_set(event, "gates", gates);
    json_object_set_new(event, "verdict", floor_verdict(event, "the judge raised it itself"));
    field_set_text(json_object_get(event, "verdict"), "importance",
                   level_name(episode->importance));
    AUTO_BUFFER line = {0};
    tree_write(&line, event);
    return keep(judge, field_text(event, "id"), &line, lines, error) &&
           close_episode(judge, episode, EPISODE_EXPIRED, id_from(field_text(event, "id")), NULL,
                         error);
}
