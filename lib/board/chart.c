#include "board/chart.h"

#include "json/field.h"

#define FULL 100.0
#define LEAST 1.0 /* So that what is small can still be told from nothing. */
#define BAR_SHARE 0.7

typedef double day_measure(const json_t *day);

static double number_in(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static double scaled(double value, double peak) {
    if (value <= 0)
        return 0;
    return FULL * value / peak > LEAST ? FULL * value / peak : LEAST;
}

static json_t *column(double value, double peak) {
    const double height = scaled(value, peak);
    return json_pack("{s:f, s:f}", "y", FULL - height, "height", height);
}

static json_t *draw(const json_t *days, day_measure *whole, day_measure *part, double *peak) {
    const size_t count = json_array_size(days);
    json_t *bars = json_array(), *chart = json_pack("{s:o}", "bars", bars), *day;
    size_t i;
    *peak = 0;
    json_array_foreach (days, i, day) {
        *peak = whole(day) > *peak ? whole(day) : *peak;
        *peak = part(day) > *peak ? part(day) : *peak;
    }
    json_array_foreach (days, i, day) {
        const double slot = FULL / (double)count;
        json_t *bar = json_pack(
            "{s:f, s:f, s:o, s:o}", "x", slot * ((double)i + (1 - BAR_SHARE) / 2), "width",
            slot * BAR_SHARE, "whole", column(whole(day), *peak), "part", column(part(day), *peak));
        json_object_update_missing(bar, day);
        json_array_append_new(bars, bar);
    }
    field_set_text(chart, "first", field_text(json_array_get(days, 0), "day"));
    field_set_text(chart, "last", field_text(json_array_get(days, count - 1), "day"));
    return chart;
}

static double alerts_of(const json_t *day) {
    return number_in(day, "alerts");
}

static double interruptions_of(const json_t *day) {
    return number_in(day, "interruptions");
}

static double dollars_of(const json_t *day) {
    return number_in(json_object_get(day, "spent"), "usd");
}

json_t *chart_noise(const json_t *days) {
    double peak;
    json_t *chart = draw(days, alerts_of, interruptions_of, &peak);
    field_set_integer(chart, "peak", (int64_t)peak);
    return chart;
}

json_t *chart_spend(const json_t *days) {
    double peak;
    json_t *chart = draw(days, dollars_of, dollars_of, &peak);
    json_object_set_new(chart, "peak", json_real(peak));
    return chart;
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
