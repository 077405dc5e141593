#include "judge/judge.h"

#include "base/text.h"
#include "judge/episode.h"
#include "judge/floor.h"
#include "ledger/sql.h"
#include "ledger/store.h"

#define DEFAULT_EXPIRY (25 * HOUR)

/* Records never change, so an event that was stored before it was judged is finished here. */
static const char *const migrations[] = {
    "CREATE TABLE late_verdicts (event TEXT PRIMARY KEY, line TEXT NOT NULL);",
};

bool judge_start(struct judge *judge, struct ledger *ledger, const struct config *config,
                 struct error *error) {
    static const struct schema schema = {"judge", migrations, COUNT(migrations)};
    *judge = (struct judge){
        .ledger = ledger,
        .expiry = config_duration(config_find(config, "judge", ""), "expire", DEFAULT_EXPIRY)};
    return episodes_prepare(ledger, error) && ledger_require(ledger, &schema, error);
}

/* Adds the line that an event got when it was judged, if it was. */
static bool recall(struct ledger *ledger, const char *id, struct buffer *line, bool *stored,
                   struct error *error) {
    int64_t position;
    if (!store_position(ledger, id, &position, error) ||
        (position > 0 && !store_load_line(ledger, "event", id, line, error)))
        return false;
    *stored = position > 0;
    AUTO_SCANNER scanner = {0};
    if (!*stored || (scan_whole(&scanner, buffer_text(line), line->length) == NULL &&
                     node_get(scanner.nodes, "verdict") != NULL))
        return true;
    buffer_clear(line);
    AUTO_ROWS rows = sql_query(ledger, "SELECT line FROM late_verdicts WHERE event = ?", "t", id);
    if (rows_next(&rows))
        buffer_add_text(line, rows_text(&rows, 0));
    return rows_end(&rows, error);
}

static void pass_gate(json_t *changes, const char *gate, bool held) {
    json_array_append_new(json_object_get(changes, "gates"),
                          json_pack("{s:s, s:s}", "gate", gate, "result", held ? "held" : "pass"));
    if (held)
        field_set_text(changes, "held", gate);
}

static void judge_firing(const json_t *event, struct episode *episode, json_t *changes) {
    const enum level level = level_from_name(field_text(event, "level"), LEVEL_MEDIUM);
    const bool repeats = episode->state == EPISODE_OPEN && level <= episode->level;
    if (episode->state != EPISODE_OPEN)
        *episode = (struct episode){.id = id_derive(field_text(event, "id"), "episode"),
                                    .state = EPISODE_OPEN,
                                    .opened_at = clock_now()};
    if (!repeats) {
        episode->level = level;
        episode->firing = id_from(field_text(event, "id"));
    }
    pass_gate(changes, "repeat", repeats);
    json_object_set_new(changes, "verdict", floor_verdict(event, "no model is configured"));
}

static bool judge_recovery(struct judge *judge, const json_t *event, struct episode *episode,
                           json_t *changes, struct error *error) {
    AUTO_BUFFER line = {0};
    bool stored;
    if (episode->state != EPISODE_UNKNOWN &&
        !recall(judge->ledger, episode->firing.text, &line, &stored, error))
        return false;
    json_auto_t *firing = tree_parse(buffer_text(&line));
    json_t *verdict = json_copy(json_object_get(firing, "verdict"));
    if (verdict == NULL)
        verdict = floor_verdict(event, NULL);
    field_set_text(verdict, "route", "recovery");
    field_set_integer(verdict, "cost_usd", 0);
    json_object_set_new(changes, "verdict", verdict);
    if (json_is_false(json_object_get(event, "level_stated")))
        field_copy(changes, firing, "level");

    pass_gate(changes, episode->state == EPISODE_RECOVERED ? "repeat" : "unseen",
              episode->state == EPISODE_RECOVERED || episode->state == EPISODE_UNKNOWN);
    if (episode->state == EPISODE_OPEN || episode->state == EPISODE_EXPIRED) {
        episode->state = EPISODE_RECOVERED;
        episode->ending = id_from(field_text(event, "id"));
    }
    return true;
}

/* An event that a user's own program wrote may have no fingerprint; it must still reach people. */
static struct id fingerprint_of(const json_t *event) {
    const char *given = field_text(event, "fingerprint");
    if (*given != '\0' && strlen(given) < ID_SIZE)
        return id_from(given);
    AUTO_FREE char *labels = json_dumps(json_object_get(event, "labels"), JSON_SORT_KEYS);
    return id_from(digest_hex(digest_of_pair(*given != '\0' ? given : field_text(event, "title"),
                                             labels != NULL && *given == '\0' ? labels : ""))
                       .text);
}

static bool decide(struct judge *judge, const json_t *event, json_t *changes, struct error *error) {
    const char *source = field_text(event, "source");
    const struct id fingerprint = fingerprint_of(event);
    struct episode episode;
    if (!episode_load_latest(judge->ledger, source, fingerprint.text, &episode, error))
        return false;
    if (episode.state == EPISODE_OPEN && clock_now() - episode.heard_at > judge->expiry) {
        episode.state = EPISODE_EXPIRED;
        if (!episode_save(judge->ledger, &episode, source, fingerprint.text, error))
            return false;
    }
    if (!field_is(event, "status", "resolved"))
        judge_firing(event, &episode, changes);
    else if (!judge_recovery(judge, event, &episode, changes, error))
        return false;
    if (episode.state == EPISODE_UNKNOWN)
        return true;
    episode.heard_at = clock_now();
    field_set_text(changes, "episode", episode.id.text);
    return episode_save(judge->ledger, &episode, source, fingerprint.text, error);
}

bool judge_event(struct judge *judge, const struct record *record, struct buffer *line,
                 struct error *error) {
    struct ledger *ledger = judge->ledger;
    bool stored;
    if (!ledger_begin(ledger, error) || !recall(ledger, record->id.text, line, &stored, error))
        return false;
    if (line->length > 0)
        return true;
    json_auto_t *event = tree_from_node(record->root);
    json_auto_t *changes = json_pack("{s:n, s:n, s:[]}", "episode", "held", "gates");
    if (!decide(judge, event, changes, error))
        return false;
    record_amend(line, record, changes);
    return stored ? sql_write(ledger, error, "INSERT INTO late_verdicts VALUES (?, ?)", "tt",
                              record->id.text, line->data)
                  : store_line(ledger, line->data, line->length, error);
}
