#include "judge/silence.h"

#include "base/stint.h"
#include "base/text.h"
#include "config/matcher.h"
#include "config/window.h"
#include "judge/judged.h"
#include "ledger/sql.h"
#include "ledger/store.h"

#include <stdlib.h>

/*
 * A change is always a new row, so the last number given out tells a running judge to read them
 * again. The highest in the table would not: the row that ends a silence is soon swept away.
 */
static const char *const migrations[] = {
    "CREATE TABLE silences (number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,"
    "  matchers TEXT NOT NULL, starts_at INTEGER NOT NULL, ends_at INTEGER NOT NULL);",
};

struct silence {
    struct id name;
    struct matchers matchers;
    struct window window;
    int64_t starts_at;
    int64_t ends_at;
};

bool silences_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"silences", migrations, COUNT(migrations)};
    return judged_prepare(ledger, error) && ledger_require(ledger, &schema, error);
}

static struct silence *add(struct silences *silences, const char *name) {
    silences->items = xresize(silences->items, silences->count + 1, sizeof *silences->items);
    silences->items[silences->count] = (struct silence){.name = id_from(name)};
    return &silences->items[silences->count++];
}

static void keep_first(struct silences *silences, size_t count) {
    while (silences->count > count)
        matchers_release(&silences->items[--silences->count].matchers);
}

bool silences_start(struct silences *silences, struct ledger *ledger, const struct config *config,
                    struct error *error) {
    *silences = (struct silences){.ledger = ledger};
    config_foreach (section, config, "silence") {
        AUTO_FREE char *name = xformat("[silence %s]", section->name);
        struct silence *silence = add(silences, name);
        matchers_add_key(&silence->matchers, section, "match");
        if (!window_read(&silence->window, section, error))
            return false;
    }
    silences->windows = silences->count;
    return silences_prepare(ledger, error);
}

void silences_release(struct silences *silences) {
    keep_first(silences, 0);
    free(silences->items);
}

static bool refresh(struct silences *silences, struct error *error) {
    AUTO_ROWS latest =
        sql_query(silences->ledger, "SELECT seq FROM sqlite_sequence WHERE name = 'silences'", "");
    const int64_t edition = rows_next(&latest) ? rows_integer(&latest, 0) : 0;
    if (!rows_end(&latest, error) || edition == silences->edition)
        return !latest.failed;
    keep_first(silences, silences->windows);
    silences->edition = edition;
    AUTO_ROWS rows =
        sql_query(silences->ledger, "SELECT id, matchers, starts_at, ends_at FROM silences", "");
    while (rows_next(&rows)) {
        struct silence *silence = add(silences, rows_text(&rows, 0));
        struct error unreadable; /* Then it silences nothing. */
        silence->starts_at = rows_integer(&rows, 2);
        if (matchers_add(&silence->matchers, rows_text(&rows, 1), &unreadable))
            silence->ends_at = rows_integer(&rows, 3);
    }
    return rows_end(&rows, error);
}

static int64_t end_of(struct silences *silences, size_t place, int64_t now) {
    struct silence *silence = &silences->items[place];
    if (place < silences->windows)
        return window_open_until(&silence->window, now);
    return silence->starts_at <= now ? silence->ends_at : 0;
}

bool silences_narrow(struct silences *silences, struct error *error) {
    const int64_t now = clock_now();
    size_t kept = 0;
    if (!refresh(silences, error))
        return false;
    for (size_t i = 0; i < silences->count; i++) {
        if (end_of(silences, i, now) > now)
            silences->items[kept++] = silences->items[i];
        else
            matchers_release(&silences->items[i].matchers);
    }
    silences->count = kept;
    return true;
}

bool silences_cover(const struct silences *silences, const struct node *event) {
    for (size_t i = 0; i < silences->count; i++) {
        if (matchers_hold_scanned(&silences->items[i].matchers, event))
            return true;
    }
    return false;
}

bool silences_find(struct silences *silences, const json_t *event, struct id *name, int64_t *until,
                   struct error *error) {
    return silences_find_at(silences, event, clock_now(), name, until, error);
}

bool silences_find_at(struct silences *silences, const json_t *event, int64_t now, struct id *name,
                      int64_t *until, struct error *error) {
    if (!refresh(silences, error))
        return false;
    *until = 0;
    for (size_t i = 0; i < silences->count; i++) {
        struct silence *silence = &silences->items[i];
        const int64_t end = end_of(silences, i, now);
        if (end > now && end > *until && matchers_hold(&silence->matchers, event)) {
            *name = silence->name;
            *until = end;
        }
    }
    return true;
}

struct sweep {
    struct ledger *ledger;
    struct silence silence;
};

/* Also those that fired before the silence began: whoever set it expects them to be over by now. */
static bool is_recalled(const struct silence *silence, const struct episode *episode,
                        const json_t *firing) {
    return text_is(episode->held_by.text, silence->name.text) ||
           (episode->announced_at > 0 && episode->announced_at < silence->starts_at + SECOND &&
            episode->held_by.text[0] == '\0' && matchers_hold(&silence->matchers, firing));
}

/* Looks again in turn, since the first look may have been made without it. */
static bool recall_episode(const struct sweep *sweep, const char *id, const json_t *firing,
                           struct error *error) {
    struct episode episode;
    if (!ledger_begin(sweep->ledger, error) || !episode_load(sweep->ledger, id, &episode, error))
        return false;
    if (episode.state != EPISODE_OPEN || !is_recalled(&sweep->silence, &episode, firing))
        return true;
    episode.held_by = sweep->silence.name;
    episode.review_at = clock_now();
    return episode_save(sweep->ledger, &episode, NULL, error);
}

static bool sweep_episode(void *context, struct episode *episode, const json_t *firing,
                          struct error *error) {
    const struct sweep *sweep = context;
    return (!is_recalled(&sweep->silence, episode, firing) ||
            recall_episode(sweep, episode->id.text, firing, error)) &&
           (!stint_is_over() || ledger_commit(sweep->ledger, error));
}

static bool find_ended(struct sweep *sweep, struct error *error) {
    AUTO_ROWS rows = sql_query(
        sweep->ledger, "SELECT id, matchers, starts_at, ends_at FROM silences WHERE ends_at <= ?",
        "i", clock_now());
    struct error unreadable;
    matchers_release(&sweep->silence.matchers);
    sweep->silence = (struct silence){0};
    if (rows_next(&rows)) {
        sweep->silence.name = id_from(rows_text(&rows, 0));
        sweep->silence.ends_at = rows_integer(&rows, 3);
        if (matchers_add(&sweep->silence.matchers, rows_text(&rows, 1), &unreadable) &&
            rows_integer(&rows, 2) <= rows_integer(&rows, 3))
            sweep->silence.starts_at = rows_integer(&rows, 2);
    }
    return rows_end(&rows, error);
}

/*
 * In a storm this takes many commits, so the silence goes last. To sweep it twice does no harm: an
 * episode that has been told of since is passed over.
 */
bool silences_sweep(struct ledger *ledger, struct error *error) {
    struct sweep sweep = {.ledger = ledger};
    bool swept = find_ended(&sweep, error);
    while (swept && sweep.silence.name.text[0] != '\0')
        swept = judged_each_open(ledger, sweep_episode, &sweep, error) &&
                sql_write(ledger, error, "DELETE FROM silences WHERE id = ? AND ends_at <= ?", "ti",
                          sweep.silence.name.text, sweep.silence.ends_at) &&
                find_ended(&sweep, error);
    matchers_release(&sweep.silence.matchers);
    return swept;
}

bool silence_apply(struct ledger *ledger, const json_t *record, struct error *error) {
    int64_t starts_at = 0, ends_at = 0;
    time_parse(field_text(record, "starts_at"), &starts_at);
    time_parse(field_text(record, "ends_at"), &ends_at);
    return store_tree(ledger, record, error) &&
           sql_write(ledger, error, "REPLACE INTO silences VALUES (NULL, ?, ?, ?, ?)", "ttii",
                     field_text(record, *field_text(record, "cause") != '\0' ? "cause" : "id"),
                     field_text(record, "matchers"), starts_at, ends_at);
}

bool silences_list(struct ledger *ledger, json_t *records, struct error *error) {
    AUTO_ROWS rows = sql_query(ledger, "SELECT id FROM silences WHERE ends_at > ? ORDER BY ends_at",
                               "i", clock_now());
    while (rows_next(&rows)) {
        json_t *record = NULL;
        if (!store_load(ledger, "silence", rows_text(&rows, 0), &record, error))
            return false;
        json_array_append_new(records, record);
    }
    return rows_end(&rows, error);
}

bool silence_check_matchers(const char *text, struct error *error) {
    AUTO_MATCHERS matchers = {0};
    json_auto_t *nothing = json_object();
    if (!matchers_add(&matchers, text, error)) {
        error->status = EX_USAGE;
        return false;
    }
    return !matchers_hold(&matchers, nothing) ||
           fail(error, EX_USAGE,
                "these matchers hold for an alert with no labels at all; "
                "to mean every alert, say title=~\".+\"");
}

bool silence_draft_ending(struct ledger *ledger, const char *typed, json_t **record,
                          struct error *error) {
    json_auto_t *live = json_array();
    const json_t *found = NULL;
    if (!silences_list(ledger, live, error))
        return false;
    for (size_t i = 0; i < json_array_size(live); i++) {
        if (*typed == '\0' || !text_starts(field_text(json_array_get(live, i), "id"), typed))
            continue;
        if (found != NULL)
            return fail(error, EX_USAGE, "\"%s\" begins the ids of several silences", typed);
        found = json_array_get(live, i);
    }
    if (found == NULL)
        return fail(error, EX_NOINPUT, "no silence in force has the id \"%s\"", typed);
    json_t *ending = *record =
        record_new("silence", id_derive(field_text(found, "id"), "end").text);
    field_set_text(ending, "cause", field_text(found, "id"));
    field_copy(ending, found, "matchers");
    field_copy(ending, found, "starts_at");
    field_set_text(ending, "ends_at", field_text(ending, "at"));
    return true;
}

bool silences_list_windows(const struct config *config, json_t *records, struct error *error) {
    config_foreach (section, config, "silence") {
        struct window window;
        AUTO_LIST matchers = {0};
        if (!window_read(&window, section, error))
            return false;
        config_list(section, "match", &matchers);
        AUTO_FREE char *joined = list_join(&matchers, ", ");
        const int64_t until = window_open_until(&window, clock_now());
        json_t *record = record_new("window", id_derive(section->name, "window").text);
        field_set_text(record, "name", section->name);
        field_set_text(record, "matchers", joined);
        field_set_text(record, "ends_at", until > 0 ? time_format(until).text : NULL);
        field_set_text(record, "reason", config_text(section, "reason", NULL));
        json_array_append_new(records, record);
    }
    return true;
}
