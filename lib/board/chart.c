#include "board/chart.h"

#include "json/field.h"

#define FULL 100.0
#define LEAST 1.0 /* So that what is small can still be told from nothing. */
#define BAR_SHARE 0.7

static double number_in(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static double scaled(double value, double peak) {
    if (value <= 0)
        return 0;
    return FULL * value / peak > LEAST ? FULL * value / peak : LEAST;
}

/* A member of a day: a count, or money. */
static double value_of(const json_t *day, const char *series) {
    const json_t *value = json_object_get(day, series);
    return json_is_object(value) ? number_in(value, "usd") : json_number_value(value);
}

static double peak_of(const json_t *days, const char *const *series, size_t count) {
    double peak = 0;
    for (size_t i = 0; i < json_array_size(days) * count; i++) {
        const double value = value_of(json_array_get(days, i / count), series[i % count]);
        peak = value > peak ? value : peak;
    }
    return peak;
}

static json_t *draw(const json_t *days, const char *const *series, size_t count) {
    const double peak = peak_of(days, series, count);
    json_t *bars = json_array(), *day;
    size_t i;
    json_array_foreach (days, i, day) {
        const double slot = FULL / (double)json_array_size(days);
        const double left = slot * ((double)i + (1 - BAR_SHARE) / 2);
        const double width = slot * BAR_SHARE / (double)count;
        json_t *bar = json_copy(day), *columns = json_array();
        for (size_t j = 0; j < count; j++) {
            const double height = scaled(value_of(day, series[j]), peak);
            json_array_append_new(columns,
                                  json_pack("{s:s, s:f, s:f, s:f, s:f}", "series", series[j], "x",
                                            left + width * (double)j, "y", FULL - height, "width",
                                            width, "height", height));
        }
        json_object_set_new(bar, "columns", columns);
        json_array_append_new(bars, bar);
    }
    return json_pack("{s:o, s:f, s:s, s:s}", "bars", bars, "peak", peak, "first",
                     field_text(json_array_get(days, 0), "day"), "last",
                     field_text(json_array_get(days, json_array_size(days) - 1), "day"));
}

json_t *chart_noise(const json_t *days) {
    static const char *const series[] = {"alerts", "interruptions"};
    return draw(days, series, COUNT(series));
}

json_t *chart_spend(const json_t *days) {
    static const char *const series[] = {"spent"};
    return draw(days, series, COUNT(series));
}

void chart_shares(json_t *items, const char *key) {
    double peak = 0;
    json_t *item;
    size_t i;
    json_array_foreach (items, i, item)
        peak = number_in(item, key) > peak ? number_in(item, key) : peak;
    json_array_foreach (items, i, item)
        json_object_set_new(item, "share", json_real(scaled(number_in(item, key), peak)));
}

int64_t chart_waterfall(json_t *calls) {
    double span = 1;
    json_t *call;
    size_t i;
    json_array_foreach (calls, i, call) {
        const double end = number_in(call, "offset_ms") + number_in(call, "duration_ms");
        span = end > span ? end : span;
    }
    json_array_foreach (calls, i, call) {
        const double start = (FULL - LEAST) * number_in(call, "offset_ms") / span;
        const double length = (FULL - LEAST) * number_in(call, "duration_ms") / span;
        json_object_set_new(call, "x", json_real(start));
        json_object_set_new(call, "width", json_real(length + LEAST));
    }
    return (int64_t)span;
}
