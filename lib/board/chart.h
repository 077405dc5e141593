/* The geometry of small charts, in hundredths of their width and height, for an SVG template. */
#pragma once

#include <jansson.h>

/*
 * Each takes the "days" of view_stats, and returns a new {bars, peak, first, last}. A bar is its
 * day, with "columns": a {series, x, y, width, height} for each thing that is measured.
 */
json_t *chart_noise(const json_t *days); /* Alerts and interruptions, side by side. */
json_t *chart_spend(const json_t *days);

/* Gives each item of an array a "share" of the largest one's member key. */
void chart_shares(json_t *items, const char *key);

/* Gives each call an x and a width by its place in the run, and returns how long that took. */
int64_t chart_waterfall(json_t *calls);
