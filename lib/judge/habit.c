#include "judge/habit.h"

#include "judge/judged.h"
#include "judge/ruling.h"
#include "ledger/sql.h"

#include <stdlib.h>

enum { MOST_HABITS = 200, MOST_EPISODES = 1000 };

void habit_release(struct habit *habit) {
    free(habit->episodes);
    json_decref(habit->firing);
}

bool habits_list(struct ledger *ledger, int64_t since, int64_t least, struct list *conditions,
                 struct error *error) {
    if (!rulings_prepare(ledger, error))
        return false;
    AUTO_ROWS rows = sql_query(
        ledger,
        "SELECT condition FROM episodes NOT INDEXED WHERE opened_at >= ? AND announced_at > 0"
        " GROUP BY condition HAVING count(*) >= ?"
        " ORDER BY count(DISTINCT opened_at / ?) DESC, count(*) DESC, condition LIMIT ?",
        "iiii", since, least, DAY, (int64_t)MOST_HABITS);
    while (rows_next(&rows))
        list_add(conditions, rows_text(&rows, 0));
    return rows_end(&rows, error);
}

static bool load_opinion(struct ledger *ledger, const char *condition, enum opinion *opinion,
                         struct error *error) {
    AUTO_ROWS rows = sql_query(ledger,
                               "SELECT useful FROM episodes JOIN rulings ON episode = id"
                               " WHERE condition = ? AND NOT inferred ORDER BY rulings.rowid DESC",
                               "t", condition);
    if (rows_next(&rows))
        *opinion = rows_integer(&rows, 0) != 0 ? OPINION_USEFUL : OPINION_NOISE;
    return rows_end(&rows, error);
}

bool habit_load(struct ledger *ledger, const char *condition, int64_t since, struct habit *habit,
                struct error *error) {
    AUTO_ROWS rows = sql_query(
        ledger,
        "SELECT id, state, acked OR EXISTS"
        " (SELECT 1 FROM records WHERE episode = episodes.id AND kind = 'execution')"
        " FROM episodes WHERE condition = ? AND opened_at >= ? ORDER BY number DESC LIMIT ?",
        "tii", condition, since, (int64_t)MOST_EPISODES);
    while (rows_next(&rows)) {
        habit->attended = habit->attended || rows_integer(&rows, 2) != 0;
        if (rows_integer(&rows, 1) == EPISODE_OPEN)
            continue;
        habit->episodes = xresize(habit->episodes, habit->count + 1, sizeof *habit->episodes);
        if (!episode_load(ledger, rows_text(&rows, 0), &habit->episodes[habit->count++], error))
            return false;
    }
    return rows_end(&rows, error) && load_opinion(ledger, condition, &habit->opinion, error) &&
           (habit->count == 0 ||
            judged_load(ledger, habit->episodes[0].firing.text, &habit->firing, error));
}

bool habit_infer_noise(struct ledger *ledger, const struct habit *habit, const char *actor,
                       const char *reason, struct error *error) {
    const struct episode *episode = &habit->episodes[0];
    json_auto_t *ruling =
        record_following("ruling", id_derive(episode->id.text, "inferred").text, habit->firing);
    field_set_text(ruling, "ruling", "noise");
    json_object_set_new(ruling, "inferred", json_true());
    field_set_text(ruling, "actor", actor);
    field_set_text(ruling, "reason", reason);
    if (!ledger_begin(ledger, error))
        return false;
    AUTO_ROWS rows =
        sql_query(ledger, "SELECT 1 FROM rulings WHERE episode = ?", "t", episode->id.text);
    const bool ruled = rows_next(&rows);
    return rows_end(&rows, error) &&
           (ruled || ruling_apply(ledger, ruling, episode, habit->firing, error));
}
