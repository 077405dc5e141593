/* The judge's week: its routes, its cost, and where it disagreed with senders. */
#include "board/page.h"

#include "board/chart.h"
#include "stats/stats.h"
#include "view/figures.h"

enum { MOST_DISPUTED = 15 };

/* Turns {NAME: count} into bars. */
static void add_bars(const struct visit *visit, const char *key, json_t *counts) {
    json_t *bars = visit_array(visit, key), *count;
    const char *name;
    json_object_foreach (counts, name, count)
        json_array_append_new(bars, json_pack("{s:s, s:O}", "name", name, "count", count));
    chart_shares(bars, "count");
}

bool page_judge(const struct visit *visit, struct error *error) {
    const struct board_query query = {
        .filter = BOARD_DISPUTED, .before = page_before(visit), .limit = MOST_DISPUTED};
    json_auto_t *stats = NULL;
    json_auto_t *disputed = NULL;
    if (!view_stats(visit->ledger, WEEK, &stats, error) ||
        !page_view_board(visit, &query, &disputed, error))
        return false;
    json_object_set(visit->page, "stats", stats);
    json_object_set(visit->page, "disputed", disputed);
    json_object_set_new(visit->page, "noise", chart_noise(json_object_get(stats, "days")));
    json_object_set_new(visit->page, "spend", chart_spend(json_object_get(stats, "days")));
    add_bars(visit, "routes", json_object_get(stats, "verdicts"));
    add_bars(visit, "gates", json_object_get(stats, "held"));
    chart_shares(json_object_get(stats, "noisiest"), "pages");
    return true;
}
