#include "view/display.h"

#include "base/text.h"
#include "json/field.h"

enum { MARGIN = 2, NOW_ENDS = 56, BEFORE_ENDS = 72, CHANGE_ENDS = 80, BAR_AT = 14, BAR_WIDTH = 30 };

/* A line with no label stands for each member of its group; one with no key is a heading. */
static const struct line {
    const char *label;
    const char *group;
    const char *key;
} lines[] = {
    {"Noise", NULL, NULL},
    {"alerts received", NULL, "alerts"},
    {"episodes", NULL, "episodes"},
    {"alerts let through", NULL, "pages"},
    {NULL, "held", "held as "},
    {"interruptions (messages sent)", NULL, "interruptions"},
    {"interruptions per episode", NULL, "interruptions_per_episode"},
    {"Verdicts, by route", NULL, NULL},
    {NULL, "verdicts", ""},
    {"Money", NULL, NULL},
    {"spent", NULL, "spent"},
    {NULL, "spent_by", "  by the "},
    {"saved by reusing verdicts", NULL, "saved"},
    {"The judge against senders and people", NULL, NULL},
    {"episodes raised", "disagreements", "raised"},
    {"episodes lowered", "disagreements", "lowered"},
    {"ruled noise", "rulings", "noise"},
    {"ruled useful", "rulings", "useful"},
    {"  regrets: useful, but quieted", "rulings", "regrets"},
    {"Outcomes", NULL, NULL},
    {"investigations done", "reports", "done"},
    {"investigations failed", "reports", "failed"},
    {"fixes that held", "fixes", "held"},
    {"fixes that did not hold", "fixes", "did_not_hold"},
    {"fixes not proved", "fixes", "not_proved"},
    {"episodes recovered", "closed", "recovered"},
    {"  closed without a person", "closed", "without_a_person"},
    {"episodes expired", "closed", "expired"},
};

static char *say_figure(const json_t *figure) {
    if (json_is_object(figure))
        return xstrdup(field_text(figure, "text"));
    if (json_is_real(figure))
        return xformat("%.2f", json_real_value(figure));
    return json_is_null(figure) ? xstrdup("-")
                                : xformat("%lld", (long long)json_integer_value(figure));
}

/* Less than 0 if there is nothing sound to compare. */
static double size_of(const json_t *figure) {
    if (json_is_null(figure) || field_integer(figure, "unpriced") > 0)
        return -1;
    return json_number_value(json_is_object(figure) ? json_object_get(figure, "usd") : figure);
}

static void add_comparison(struct screen *screen, const json_t *now, const json_t *before) {
    const bool money = json_is_object(now) || json_is_object(before);
    AUTO_FREE char *first = money && now == NULL ? xstrdup("$0") : say_figure(now);
    AUTO_FREE char *second = money && before == NULL ? xstrdup("$0") : say_figure(before);
    screen_right(screen, NULL, first, NOW_ENDS);
    screen_right(screen, "none", second, BEFORE_ENDS);
    if (size_of(now) >= 0 && size_of(before) > 0) {
        const double change = (size_of(now) / size_of(before) - 1) * 100;
        AUTO_FREE char *text = change >= 1000 ? xformat("x%.0f", size_of(now) / size_of(before))
                                              : xformat("%+.0f%%", change);
        if (change <= -0.5 || change > 0.5)
            screen_right(screen, NULL, text, CHANGE_ENDS);
    }
    screen_end_line(screen);
}

static void add_figure(struct screen *screen, const char *label, const json_t *now,
                       const json_t *before, const char *key) {
    screen_tab(screen, MARGIN);
    screen_fit(screen, NULL, label, NOW_ENDS - 8);
    add_comparison(screen, json_object_get(now, key), json_object_get(before, key));
}

static void add_line(struct screen *screen, const struct line *line, const json_t *now,
                     const json_t *before) {
    if (line->group != NULL) {
        now = json_object_get(now, line->group);
        before = json_object_get(before, line->group);
    }
    if (line->label != NULL) {
        add_figure(screen, line->label, now, before, line->key);
        return;
    }
    json_auto_t *both = json_copy((json_t *)now);
    json_object_update_missing(both, (json_t *)before);
    for (void *member = json_object_iter(both); member != NULL;
         member = json_object_iter_next(both, member)) {
        AUTO_FREE char *label = xformat("%s%s", line->key, json_object_iter_key(member));
        add_figure(screen, label, now, before, json_object_iter_key(member));
    }
}

static void add_heading(struct screen *screen, const char *heading) {
    screen_end_line(screen);
    screen_add(screen, "bold", heading);
    screen_end_line(screen);
}

static void add_noisiest(struct screen *screen, const json_t *rules) {
    if (json_array_size(rules) > 0)
        add_heading(screen, "Noisiest rules, by alerts let through");
    for (size_t i = 0; i < json_array_size(rules); i++) {
        const json_t *rule = json_array_get(rules, i);
        AUTO_FREE char *of = xformat(" (of %lld)", (long long)field_integer(rule, "alerts"));
        screen_tab(screen, MARGIN);
        screen_fit(screen, NULL, field_text(rule, "rule"), NOW_ENDS - 7 - strlen(of));
        screen_add(screen, "none", of);
        add_comparison(screen, json_object_get(rule, "pages"),
                       json_object_get(rule, "previous_pages"));
    }
}

static void add_days(struct screen *screen, const json_t *days) {
    int64_t most = 0;
    size_t first = 0; /* The days before the first that had anything are left out. */
    for (size_t i = 0; i < json_array_size(days); i++) {
        const int64_t sent = field_integer(json_array_get(days, i), "interruptions");
        most = sent > most ? sent : most;
        first += most == 0;
    }
    if (most > 0)
        add_heading(screen, "Interruptions and money, by day (UTC)");
    for (size_t i = first; most > 0 && i < json_array_size(days); i++) {
        const json_t *day = json_array_get(days, i);
        const int64_t sent = field_integer(day, "interruptions");
        AUTO_FREE char *count = say_figure(json_object_get(day, "interruptions"));
        screen_tab(screen, MARGIN);
        screen_add(screen, NULL, field_text(day, "day"));
        screen_tab(screen, BAR_AT);
        screen_printf(screen, "busy", "%.*s", (int)((sent * BAR_WIDTH + most - 1) / most),
                      "##############################");
        screen_right(screen, NULL, count, NOW_ENDS);
        screen_right(screen, NULL, field_text(json_object_get(day, "spent"), "text"), BEFORE_ENDS);
        screen_end_line(screen);
    }
}

void display_stats(struct screen *screen, const json_t *stats) {
    int64_t from = 0, to = 0;
    time_parse(field_text(stats, "from"), &from);
    time_parse(field_text(stats, "to"), &to);
    AUTO_FREE char *last = xformat("last %s", duration_format(to - from).text);
    AUTO_FREE char *before = xformat("%s before", duration_format(to - from).text);
    for (const struct line *line = lines; line < lines + COUNT(lines); line++) {
        if (line == lines) {
            screen_add(screen, "bold", line->label);
            screen_right(screen, "none", last, NOW_ENDS);
            screen_right(screen, "none", before, BEFORE_ENDS);
            screen_right(screen, "none", "change", CHANGE_ENDS);
            screen_end_line(screen);
        } else if (line->key == NULL) {
            add_heading(screen, line->label);
        } else {
            add_line(screen, line, stats, json_object_get(stats, "previous"));
        }
    }
    add_noisiest(screen, json_object_get(stats, "noisiest"));
    add_days(screen, json_object_get(stats, "days"));
}
