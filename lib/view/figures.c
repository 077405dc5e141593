#include "view/figures.h"

#include "base/text.h"
#include "record/level.h"
#include "stats/spell.h"
#include "view/money.h"

enum { MOST_RULES = 10, MOST_NAMES = 100, MOST_DAYS = 90 };

/* The first failure is kept, and what is asked after it counts as nothing. */
struct asking {
    struct ledger *ledger;
    struct period period;
    struct error *error;
    bool failed;
};

static struct amount total(struct asking *asking, enum measure measure, const char *name) {
    struct amount amount = {0};
    asking->failed = asking->failed || !stats_total(asking->ledger, measure, name, asking->period,
                                                    &amount, asking->error);
    return amount;
}

static json_t *ranking(struct asking *asking, enum measure measure, int64_t most) {
    json_t *names = json_array();
    asking->failed = asking->failed || !stats_ranking(asking->ledger, measure, asking->period, most,
                                                      names, asking->error);
    return names;
}

/* An object of counts by name, in which the names that are always there come first. */
static json_t *counts(struct asking *asking, enum measure measure, const char *always) {
    json_t *object = json_object();
    AUTO_LIST names = {0};
    list_split(&names, always, " ");
    for (size_t i = 0; i < names.count; i++)
        field_set_integer(object, names.items[i], 0);
    json_auto_t *found = ranking(asking, measure, MOST_NAMES);
    for (size_t i = 0; i < json_array_size(found); i++) {
        const json_t *item = json_array_get(found, i);
        field_set_integer(object, field_text(item, "name"), field_integer(item, "count"));
    }
    return object;
}

static json_t *spent(struct asking *asking, const char *who) {
    json_t *money = NULL;
    asking->failed =
        asking->failed || !money_spent(asking->ledger, who, asking->period, &money, asking->error);
    return money != NULL ? money : json_null();
}

static void add_noise(struct asking *asking, json_t *figures) {
    field_set_integer(figures, "alerts", total(asking, MEASURE_ALERTS, NULL).count);
    field_set_integer(figures, "pages", total(asking, MEASURE_PAGES, NULL).count);
    field_set_integer(figures, "interruptions", total(asking, MEASURE_INTERRUPTIONS, NULL).count);
}

static void add_money(struct asking *asking, json_t *figures) {
    json_t *by_program = counts(asking, MEASURE_SPEND, ""), *value;
    const char *who;
    json_object_update_new(by_program, counts(asking, MEASURE_UNPRICED, ""));
    json_object_foreach (by_program, who, value) {
        json_object_set_new(by_program, who, spent(asking, who));
    }
    const struct amount saved = total(asking, MEASURE_SAVED, NULL);
    json_object_set_new(figures, "spent", spent(asking, NULL));
    json_object_set_new(figures, "spent_by", by_program);
    json_object_set_new(
        figures, "saved",
        money_new(saved.usd, saved.count, total(asking, MEASURE_SAVED, "unpriced").count));
}

static void add_levels(struct asking *asking, json_t *figures) {
    json_auto_t *pairs = counts(asking, MEASURE_LEVELS, "");
    json_t *levels = json_array();
    json_int_t raised = 0, lowered = 0, agreed = 0;
    for (int level = LEVEL_CRITICAL; level >= LEVEL_INFO; level--) {
        for (int importance = LEVEL_CRITICAL; importance >= LEVEL_INFO; importance--) {
            AUTO_FREE char *pair = xformat("%s %s", level_name(level), level_name(importance));
            const json_int_t count = field_integer(pairs, pair);
            *(importance > level ? &raised : importance < level ? &lowered : &agreed) += count;
            if (count > 0)
                json_array_append_new(levels, json_pack("{s:s, s:s, s:I}", "level",
                                                        level_name(level), "importance",
                                                        level_name(importance), "episodes", count));
        }
    }
    json_object_set_new(figures, "levels", levels);
    json_object_set_new(
        figures, "disagreements",
        json_pack("{s:I, s:I, s:I}", "raised", raised, "lowered", lowered, "agreed", agreed));
}

/* As for "hook-judge review", a person's last word on an episode is the one that counts. */
static json_t *rulings(struct asking *asking) {
    static const char *const names[] = {"useful", "noise", "regrets"};
    json_t *object = json_object();
    AUTO_ROWS rows = sql_query(asking->ledger,
                               "SELECT sum(ruled <> ?3), sum(ruled = ?3), sum(ruled = ?4)"
                               " FROM spells WHERE ruled AND ruled_at >= ?1 AND ruled_at < ?2",
                               "iiii", asking->period.from, asking->period.to, (int64_t)RULED_NOISE,
                               (int64_t)RULED_REGRET);
    for (size_t i = rows_next(&rows) ? 0 : COUNT(names); i < COUNT(names); i++)
        field_set_integer(object, names[i], rows_integer(&rows, (int)i));
    asking->failed = asking->failed || !rows_end(&rows, asking->error);
    field_set_integer(object, "inferred", total(asking, MEASURE_RULINGS, "inferred").count);
    return object;
}

static json_t *closed(struct asking *asking) {
    json_auto_t *endings = counts(asking, MEASURE_ENDINGS, "");
    const json_int_t alone = field_integer(endings, "without_a_person");
    return json_pack("{s:I, s:I, s:I}", "recovered",
                     alone + field_integer(endings, "with_a_person"), "without_a_person", alone,
                     "expired", (json_int_t)field_integer(endings, "expired"));
}

static void add_period(struct asking *asking, struct period period, json_t *figures) {
    asking->period = period;
    field_set_text(figures, "from", time_format(period.from).text);
    field_set_text(figures, "to", time_format(period.to).text);
    add_noise(asking, figures);
    const int64_t episodes = total(asking, MEASURE_EPISODES, NULL).count;
    field_set_integer(figures, "episodes", episodes);
    json_object_set_new(
        figures, "interruptions_per_episode",
        episodes > 0 ? json_real((double)field_integer(figures, "interruptions") / (double)episodes)
                     : json_null());
    json_object_set_new(figures, "verdicts",
                        counts(asking, MEASURE_VERDICTS, "recovery reuse rule-reuse ai rule"));
    json_object_set_new(figures, "held", counts(asking, MEASURE_HELD, ""));
    add_money(asking, figures);
    json_object_set_new(figures, "reports", counts(asking, MEASURE_REPORTS, "done failed refused"));
    add_levels(asking, figures);
    json_object_set_new(figures, "rulings", rulings(asking));
    json_object_set_new(figures, "fixes",
                        counts(asking, MEASURE_FIXES, "held did_not_hold not_proved"));
    json_object_set_new(figures, "closed", closed(asking));
}

static json_t *noise_of(struct asking *asking, const char *name, struct period period,
                        struct period previous) {
    json_t *rule = json_pack("{s:o}", "rule", tree_string(name));
    asking->period = period;
    field_set_integer(rule, "alerts", total(asking, MEASURE_ALERTS, name).count);
    field_set_integer(rule, "episodes", total(asking, MEASURE_EPISODES, name).count);
    field_set_integer(rule, "pages", total(asking, MEASURE_PAGES, name).count);
    asking->period = previous;
    field_set_integer(rule, "previous_pages", total(asking, MEASURE_PAGES, name).count);
    return rule;
}

/* Those that paged most, and if there is room, those that fired most and were always held. */
static json_t *noisiest(struct asking *asking, struct period period, struct period previous) {
    asking->period = period;
    json_auto_t *ranked = ranking(asking, MEASURE_PAGES, MOST_RULES);
    json_auto_t *loudest = ranking(asking, MEASURE_ALERTS, MOST_RULES);
    json_array_extend(ranked, loudest);
    AUTO_LIST names = {0};
    json_t *rules = json_array();
    for (size_t i = 0; i < json_array_size(ranked) && names.count < MOST_RULES; i++) {
        const char *name = field_text(json_array_get(ranked, i), "name");
        if (list_has(&names, name))
            continue;
        list_add(&names, name);
        json_array_append_new(rules, noise_of(asking, name, period, previous));
    }
    return rules;
}

static json_t *days(struct asking *asking, int64_t length) {
    const int64_t today = clock_now() / DAY * DAY, wanted = (2 * length + DAY - 1) / DAY;
    json_t *series = json_array();
    for (int64_t ago = (wanted < MOST_DAYS ? wanted : MOST_DAYS) - 1; ago >= 0; ago--) {
        asking->period = (struct period){today - ago * DAY, today - ago * DAY + DAY};
        json_t *day = json_pack("{s:s#}", "day", time_format(asking->period.from).text, 10);
        add_noise(asking, day);
        json_object_set_new(day, "spent", spent(asking, NULL));
        json_array_append_new(series, day);
    }
    return series;
}

bool view_stats(struct ledger *ledger, int64_t length, json_t **stats, struct error *error) {
    if (!stats_update(ledger, error))
        return false;
    length = (length + HOUR - 1) / HOUR * HOUR;
    const struct period period = period_ago(length, 0), before = period_ago(length, 1);
    struct asking asking = {.ledger = ledger, .error = error};
    json_auto_t *figures = record_new("stats", id_fresh().text);
    json_t *previous = json_object();
    add_period(&asking, period, figures);
    add_period(&asking, before, previous);
    json_object_set_new(figures, "previous", previous);
    json_object_set_new(figures, "noisiest", noisiest(&asking, period, before));
    json_object_set_new(figures, "days", days(&asking, length));
    if (!asking.failed)
        *stats = json_incref(figures);
    return !asking.failed;
}
