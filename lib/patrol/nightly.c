/*
 * Which nightly condition should be silenced? Night is not the same hours for everyone, so a
 * condition is nightly if it keeps to one time of day, whichever that is.
 */
#include "patrol/rounds.h"

#include "base/text.h"
#include "judge/silence.h"
#include "press/action.h"
#include "json/field.h"

#define SPAN (14 * DAY)
#define RECENT (3 * DAY)   /* One that has not come for this long has been dealt with. */
#define SCATTER (2 * HOUR) /* Of its starts: enough for a change to summer time. */
#define MARGIN (15 * MINUTE)

enum { LEAST_NIGHTS = 4, LEAST_PERCENT = 70, MOST_PROPOSALS = 5 };

/* The episodes that start within SCATTER after some time of day. */
struct hours {
    size_t episodes;
    size_t nights;
    int64_t from;   /* Into the day. */
    int64_t length; /* Until the last of them has ended. */
    const struct episode *newest;
};

struct survey {
    struct inquiry *inquiry;
    struct silences silences;
    struct buffer table;
    struct buffer sections;
    struct list titles; /* Of those that are proposed. */
};

static void survey_release(struct survey *survey) {
    silences_release(&survey->silences);
    buffer_release(&survey->table);
    buffer_release(&survey->sections);
    list_release(&survey->titles);
}

static struct hours hours_from(const struct habit *habit, int64_t from) {
    struct hours hours = {.from = from};
    int64_t last_night = -1;
    for (size_t i = 0; i < habit->count; i++) {
        const struct episode *episode = &habit->episodes[i];
        const int64_t night = (episode->opened_at - from) / DAY,
                      start = (episode->opened_at - from) % DAY;
        const int64_t end = start + episode->closed_at - episode->opened_at;
        if (start > SCATTER)
            continue;
        if (hours.episodes++ == 0)
            hours.newest = episode;
        hours.nights += night != last_night;
        hours.length = end > hours.length ? end : hours.length;
        last_night = night;
    }
    return hours;
}

/* Leaves them widened to whole quarters of an hour. Returns false if it keeps to none. */
static bool find_hours(const struct habit *habit, struct hours *best) {
    *best = (struct hours){0};
    for (size_t i = 0; i < habit->count; i++) {
        const struct hours hours = hours_from(habit, habit->episodes[i].opened_at % DAY);
        if (hours.episodes > best->episodes)
            *best = hours;
    }
    const int64_t lead = MARGIN + best->from % MARGIN;
    best->from = (best->from - lead + DAY) % DAY;
    best->length = (best->length + lead + 2 * MARGIN - 1) / MARGIN * MARGIN;
    return best->nights >= LEAST_NIGHTS && best->episodes * 100 >= habit->count * LEAST_PERCENT &&
           clock_now() - best->newest->opened_at < RECENT;
}

static struct time_text time_of_day(int64_t time) {
    struct time_text text = {0};
    memcpy(text.text, time_format(time % DAY).text + strlen("1970-01-01T"), strlen("00:00"));
    return text;
}

/* Asks the judge's own silences about the hour at which it will next come. */
static bool find_doubt(struct survey *survey, const struct habit *habit, const struct hours *hours,
                       const char **doubt, struct error *error) {
    const int64_t last = hours->newest->opened_at;
    struct id name;
    int64_t until;
    if (!silences_find_at(&survey->silences, habit->firing,
                          last + ((clock_now() - last) / DAY + 1) * DAY, &name, &until, error))
        return false;
    *doubt = until > 0 ? "it is silenced already" : patrol_doubt(habit);
    if (*doubt == NULL && survey->titles.count == MOST_PROPOSALS)
        *doubt = "there are enough proposals for now";
    return true;
}

/* The matchers hold a sender's words, which must not end their line or steer a terminal. */
static bool propose(struct survey *survey, const struct habit *habit, const char *condition,
                    const struct hours *hours, struct error *error) {
    AUTO_FREE char *reason =
        xformat("it came at these hours on %zu of 14 days, and ended by itself", hours->nights);
    AUTO_BUFFER matchers = {0};
    action_add_matchers(&matchers, habit->firing);
    buffer_printf(&survey->sections,
                  "%s[silence nightly-%.6s]\nmatch = ", survey->sections.length > 0 ? "\n" : "",
                  condition);
    text_add_visible(&survey->sections, matchers.data);
    buffer_printf(&survey->sections, "\nfrom = %s\nto = %s\nreason = %s\n",
                  time_of_day(hours->from).text, time_of_day(hours->from + hours->length).text,
                  reason);
    list_adopt(&survey->titles, patrol_title(habit));
    return patrol_infer_noise(survey->inquiry, habit, reason, error);
}

static bool examine(struct survey *survey, const char *condition, struct error *error) {
    AUTO_HABIT habit = {0};
    struct hours hours;
    const char *doubt;
    if (!habit_load(survey->inquiry->ledger, condition, clock_now() - SPAN, &habit, error))
        return false;
    if (habit.firing == NULL || !find_hours(&habit, &hours))
        return true;
    if (!find_doubt(survey, &habit, &hours, &doubt, error))
        return false;
    AUTO_FREE char *title = patrol_title(&habit);
    buffer_printf(&survey->table, "%zu days, %s to %s UTC: %s\n  %s\n", hours.nights,
                  time_of_day(hours.from).text, time_of_day(hours.from + hours.length).text, title,
                  doubt != NULL                    ? doubt
                  : habit.opinion == OPINION_NOISE ? "a person ruled it noise"
                                                   : "it ended by itself, and nobody took it up");
    return doubt != NULL || propose(survey, &habit, condition, &hours, error);
}

static bool conclude(struct survey *survey, struct error *error) {
    struct inquiry *inquiry = survey->inquiry;
    if (survey->table.length == 0)
        buffer_add_text(&survey->table, "none\n");
    if (!patrol_record(inquiry, "nightly", "What came at one time of day, in the last 14 days",
                       &survey->table, error))
        return false;
    if (survey->titles.count == 0) {
        inquiry_settle(inquiry, "done", "No nightly condition should be silenced.");
        return true;
    }
    AUTO_FREE char *titles = list_join(&survey->titles, "\", \"");
    inquiry_settle(
        inquiry, "done",
        "\"%s\" could be silenced at the usual hours; one that outlasted them would still "
        "get its card. Nothing has been silenced.",
        titles);
    return patrol_record(inquiry, "silences", "To silence, add to hookline.conf", &survey->sections,
                         error);
}

bool patrol_nightly(struct inquiry *inquiry, bool *found, struct error *error) {
    AUTO(survey_release) struct survey survey = {.inquiry = inquiry};
    AUTO_LIST conditions = {0};
    bool done = silences_start(&survey.silences, inquiry->ledger, inquiry->config, error) &&
                habits_list(inquiry->ledger, clock_now() - SPAN, LEAST_NIGHTS, &conditions, error);
    for (size_t i = 0; done && i < conditions.count; i++)
        done = examine(&survey, conditions.items[i], error);
    *found = survey.titles.count > 0;
    return done && conclude(&survey, error);
}
