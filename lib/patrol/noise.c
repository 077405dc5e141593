/* Is the noise going up or down, week on week? Noise is the alerts that no gate held back. */
#include "patrol/rounds.h"

#include "base/text.h"
#include "stats/stats.h"
#include "json/field.h"

#include <stdlib.h>

/* A change is news if it is at least this large in both ways. */
enum { LEAST_CHANGE = 3, LEAST_PERCENT = 20 };
enum { MOST_RULES = 5, LEAST_REPEATS = 5, MOST_RULINGS = 3 };

#define HEADING "this week  week before\n"

/* Of this week, and of the one before. */
struct pair {
    struct amount now, then;
};

static bool compare(struct ledger *ledger, enum measure measure, const char *name,
                    struct pair *pair, struct error *error) {
    return stats_total(ledger, measure, name, period_ago(WEEK, 0), &pair->now, error) &&
           stats_total(ledger, measure, name, period_ago(WEEK, 1), &pair->then, error);
}

static void add_row(struct buffer *out, struct pair pair, const char *name) {
    buffer_printf(out, "%9lld  %11lld  ", (long long)pair.now.count, (long long)pair.then.count);
    text_add_visible(out, name);
    buffer_add_byte(out, '\n');
}

static double ratio(struct amount part, struct amount whole) {
    return whole.count > 0 ? (double)part.count / (double)whole.count : 0;
}

static bool record_totals(struct inquiry *inquiry, struct pair *pages, struct error *error) {
    struct pair alerts, episodes, sent, spend, unpriced;
    const struct {
        enum measure measure;
        struct pair *pair;
        const char *name;
    } rows[] = {{MEASURE_ALERTS, &alerts, "alerts received"},
                {MEASURE_EPISODES, &episodes, "episodes"},
                {MEASURE_PAGES, pages, "alerts let through"},
                {MEASURE_INTERRUPTIONS, &sent, "messages sent"},
                {MEASURE_SPEND, &spend, NULL},
                {MEASURE_UNPRICED, &unpriced, NULL}};
    AUTO_BUFFER table = {0};
    buffer_add_text(&table, HEADING);
    for (size_t i = 0; i < COUNT(rows); i++) {
        if (!compare(inquiry->ledger, rows[i].measure, NULL, rows[i].pair, error))
            return false;
        if (rows[i].name != NULL)
            add_row(&table, *rows[i].pair, rows[i].name);
    }
    buffer_printf(&table, "%9.1f  %11.1f  messages an episode\n", ratio(sent.now, episodes.now),
                  ratio(sent.then, episodes.then));
    buffer_printf(&table, "%9.2f  %11.2f  dollars spent\n", spend.now.usd, spend.then.usd);
    if (unpriced.now.count + unpriced.then.count > 0)
        add_row(&table, unpriced, "model calls of unknown cost");
    AUTO_FREE char *shows =
        xformat("The two weeks up to %s", time_format(period_ago(WEEK, 0).to).text);
    return patrol_record(inquiry, "weeks", shows, &table, error);
}

/* The noisiest of both weeks, since a rule that has gone quiet is what explains a fall. */
static bool list_rules(struct ledger *ledger, struct list *names, struct error *error) {
    json_auto_t *rules = json_array();
    if (!stats_ranking(ledger, MEASURE_PAGES, period_ago(WEEK, 0), MOST_RULES, rules, error) ||
        !stats_ranking(ledger, MEASURE_PAGES, period_ago(WEEK, 1), MOST_RULES, rules, error))
        return false;
    for (size_t i = 0; i < json_array_size(rules); i++) {
        const char *name = field_text(json_array_get(rules, i), "name");
        if (!list_has(names, name))
            list_add(names, name);
    }
    return true;
}

static int64_t rise_of(struct pair pair) {
    return pair.now.count - pair.then.count;
}

/* trend is 1 or -1 if the noise has changed, and then the rule that moved most that way is named.
 */
static bool record_rules(struct inquiry *inquiry, int trend, struct error *error) {
    AUTO_LIST names = {0};
    AUTO_BUFFER table = {0};
    struct pair chief = {0};
    const char *chief_name = NULL;
    if (!list_rules(inquiry->ledger, &names, error))
        return false;
    buffer_add_text(&table, HEADING);
    for (size_t i = 0; i < names.count; i++) {
        struct pair pair;
        if (!compare(inquiry->ledger, MEASURE_PAGES, names.items[i], &pair, error))
            return false;
        add_row(&table, pair, names.items[i]);
        if (trend * rise_of(pair) > trend * rise_of(chief)) {
            chief = pair;
            chief_name = names.items[i];
        }
    }
    if (chief_name != NULL)
        inquiry_settle(inquiry, "done", "Of the noisiest rules, %s %s most, from %lld to %lld.",
                       chief_name, trend > 0 ? "rose" : "fell", (long long)chief.then.count,
                       (long long)chief.now.count);
    return names.count == 0 ||
           patrol_record(inquiry, "rules", "Alerts let through, by rule", &table, error);
}

static bool conclude(struct inquiry *inquiry, struct pair pages, bool *found, struct error *error) {
    const long long now = pages.now.count, then = pages.then.count, change = llabs(now - then);
    struct amount history;
    if (!stats_total(inquiry->ledger, MEASURE_VERDICTS, NULL,
                     (struct period){.to = period_ago(WEEK, 0).from}, &history, error))
        return false;
    *found = history.count > 0 && change >= LEAST_CHANGE && change * 100 >= then * LEAST_PERCENT;
    if (history.count == 0)
        inquiry_settle(
            inquiry, "done",
            "There is no earlier week to compare with: %lld alert%s got through in this one.", now,
            text_plural(now));
    else
        inquiry_settle(
            inquiry, "done",
            "The noise is %s: %lld alert%s got through this week, against %lld the week before.",
            !*found      ? "about level"
            : now > then ? "going up"
                         : "going down",
            now, text_plural(now), then);
    return true;
}

static bool rule_on_repeaters(struct inquiry *inquiry, struct error *error) {
    const int64_t since = period_ago(WEEK, 0).from;
    AUTO_LIST conditions = {0};
    bool done = habits_list(inquiry->ledger, since, LEAST_REPEATS, &conditions, error);
    for (size_t i = 0, ruled = 0; done && i < conditions.count && ruled < MOST_RULINGS; i++) {
        AUTO_HABIT habit = {0};
        done = habit_load(inquiry->ledger, conditions.items[i], since, &habit, error);
        if (!done || habit.firing == NULL || habit.opinion != OPINION_NONE ||
            patrol_doubt(&habit) != NULL)
            continue;
        AUTO_FREE char *reason =
            xformat("it ended by itself %zu times in a week, and nobody took it up", habit.count);
        done = patrol_infer_noise(inquiry, &habit, reason, error);
        ruled++;
    }
    return done;
}

bool patrol_noise(struct inquiry *inquiry, bool *found, struct error *error) {
    struct pair pages;
    if (!stats_update(inquiry->ledger, error) || !record_totals(inquiry, &pages, error) ||
        !conclude(inquiry, pages, found, error))
        return false;
    const int trend = rise_of(pages) > 0 ? 1 : -1;
    return record_rules(inquiry, *found ? trend : 0, error) && rule_on_repeaters(inquiry, error);
}
