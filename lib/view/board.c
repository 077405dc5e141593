#include "view/board.h"

#include "base/text.h"
#include "judge/silence.h"
#include "ledger/sql.h"
#include "notify/route.h"
#include "notify/survey.h"
#include "view/money.h"
#include "view/row.h"

enum { USUAL_ROWS = 20 };

struct viewer {
    struct ledger *ledger;
    struct silences silences;
    struct scanner scanner;
    bool drops; /* Some route sends cards nowhere. */
};

#define AUTO_VIEWER AUTO(viewer_release) struct viewer

static void viewer_release(struct viewer *viewer) {
    silences_release(&viewer->silences);
    scanner_release(&viewer->scanner);
}

static bool viewer_start(struct viewer *viewer, struct ledger *ledger, const struct config *config,
                         struct error *error) {
    viewer->ledger = ledger;
    config_foreach (route, config, "route") {
        AUTO_LIST channels = {0};
        config_list(route, "to", &channels);
        viewer->drops = viewer->drops || list_has(&channels, NO_CHANNEL);
    }
    return stats_update(ledger, error) &&
           silences_start(&viewer->silences, ledger, config, error) &&
           silences_narrow(&viewer->silences, error);
}

/* The column holds the line of an alert's firing. */
static void excuse_silenced(struct viewer *viewer, struct spell *spell, const struct rows *rows,
                            int column) {
    size_t length;
    const char *line = rows_bytes(rows, column, &length);
    if (spell->waits == WAIT_ACK && scan_whole(&viewer->scanner, line, length) == NULL &&
        silences_cover(&viewer->silences, viewer->scanner.nodes))
        spell->waits = WAIT_NONE;
}

static bool excuse_dropped(struct viewer *viewer, struct spell *spell, struct error *error) {
    bool dropped = false;
    if (spell->waits == WAIT_ACK && viewer->drops && spell->card == 0 &&
        !survey_was_dropped(viewer->ledger, spell->id.text, &dropped, error))
        return false;
    if (dropped)
        spell->waits = WAIT_NONE;
    return true;
}

/* An alert that a person has since silenced, or routed nowhere, waits on nobody. */
static bool excuse(struct viewer *viewer, struct spell *spell, struct error *error) {
    if (spell->waits != WAIT_ACK || viewer->silences.count == 0)
        return excuse_dropped(viewer, spell, error);
    AUTO_ROWS rows = sql_query(viewer->ledger, "SELECT line FROM contents WHERE position = ?", "i",
                               spell->firing);
    if (rows_next(&rows))
        excuse_silenced(viewer, spell, &rows, 0);
    return rows_end(&rows, error) && excuse_dropped(viewer, spell, error);
}

static char *say_waiting(int64_t approvals, int64_t alerts, int64_t dead) {
    const struct {
        int64_t count;
        const char *noun;
        const char *rest;
    } parts[] = {{approvals, approvals == 1 ? "fix" : "fixes", "to decide on"},
                 {alerts, alerts == 1 ? "alert" : "alerts", "to acknowledge"},
                 {dead, dead == 1 ? "card" : "cards", "that could not be delivered"}};
    int left = (approvals > 0) + (alerts > 0) + (dead > 0);
    if (left == 0)
        return xstrdup("Nothing waits on you.");
    AUTO_BUFFER text = {0};
    buffer_add_text(&text, "Waiting on you: ");
    for (size_t i = 0; i < COUNT(parts); i++) {
        if (parts[i].count == 0)
            continue;
        left--;
        buffer_printf(&text, "%lld %s %s%s", (long long)parts[i].count, parts[i].noun,
                      parts[i].rest,
                      left == 0   ? "."
                      : left == 1 ? " and "
                                  : ", ");
    }
    return buffer_detach(&text);
}

static bool add_waiting(struct viewer *viewer, json_t *board, struct error *error) {
    json_auto_t *letters = json_object();
    int64_t approvals = 0, alerts = 0;
    if (!survey_counts(viewer->ledger, letters, error))
        return false;
    AUTO_ROWS rows = sql_query(viewer->ledger,
                               "SELECT id, waits, card, line FROM spells LEFT JOIN contents"
                               " ON position = iif(?, firing, NULL) WHERE waits",
                               "i", (int64_t)viewer->silences.count);
    while (rows_next(&rows)) {
        struct spell spell = {.id = id_from(rows_text(&rows, 0)),
                              .waits = (enum spell_wait)rows_integer(&rows, 1),
                              .card = rows_integer(&rows, 2)};
        excuse_silenced(viewer, &spell, &rows, 3);
        if (!excuse_dropped(viewer, &spell, error))
            return false;
        approvals += spell.waits == WAIT_APPROVAL;
        alerts += spell.waits == WAIT_ACK;
    }
    const int64_t dead = field_integer(letters, "dead") + field_integer(letters, "parked");
    AUTO_FREE char *sentence = say_waiting(approvals, alerts, dead);
    field_set_text(board, "sentence", sentence);
    json_object_set_new(board, "waiting",
                        json_pack("{s:I, s:I, s:I, s:I}", "total",
                                  (json_int_t)approvals + alerts + dead, "approvals",
                                  (json_int_t)approvals, "alerts", (json_int_t)alerts, "dead_cards",
                                  (json_int_t)dead));
    return rows_end(&rows, error);
}

static json_t *number_new(const char *name, int64_t value, const char *label) {
    AUTO_FREE char *text = xformat("%lld", (long long)value);
    return json_pack("{s:s, s:I, s:s, s:s}", "name", name, "value", (json_int_t)value, "text", text,
                     "label", label);
}

static bool add_numbers(struct ledger *ledger, json_t *board, struct error *error) {
    const struct period day = period_ago(DAY, 0);
    struct amount sent, alone;
    json_auto_t *spent = NULL;
    AUTO_ROWS rows = sql_query(ledger, "SELECT count(*) FROM spells WHERE state = 1", "");
    const int64_t firing = rows_next(&rows) ? rows_integer(&rows, 0) : 0;
    if (!rows_end(&rows, error) ||
        !stats_total(ledger, MEASURE_INTERRUPTIONS, NULL, day, &sent, error) ||
        !stats_total(ledger, MEASURE_ENDINGS, "without_a_person", day, &alone, error) ||
        !money_spent(ledger, NULL, day, &spent, error))
        return false;
    json_object_set_new(
        board, "numbers",
        json_pack("[o, o, o, {s:s, s:O, s:O, s:s}]", number_new("firing", firing, "firing now"),
                  number_new("interruptions", sent.count, "messages in 24h"),
                  number_new("closed_alone", alone.count, "closed without a person in 24h"), "name",
                  "spent", "value", json_object_get(spent, "usd"), "text",
                  json_object_get(spent, "text"), "label", "spent in 24h"));
    return true;
}

/* Each condition is, word for word, that of an index. */
#define PAGE_OF(condition) SELECT_SPELLS " WHERE " condition " AND number < ? ORDER BY number DESC"

static bool add_rows(struct viewer *viewer, const struct board_query *query, json_t *board,
                     struct error *error) {
    static const char *const selections[] = {[BOARD_ALL] = PAGE_OF("firing + proposal > 0"),
                                             [BOARD_WAITING] = PAGE_OF("waits"),
                                             [BOARD_OPEN] = PAGE_OF("state = 1"),
                                             [BOARD_DISPUTED] = PAGE_OF("disputed"),
                                             [BOARD_WORKED] = PAGE_OF("report + proposal > 0"),
                                             [BOARD_APPROVALS] = PAGE_OF("waits AND waits = 2")};
    const size_t limit = query->limit > 0 ? (size_t)query->limit : USUAL_ROWS;
    json_t *page = json_array();
    json_object_set_new(board, "rows", page);
    json_object_set_new(board, "next", json_null());
    AUTO_ROWS rows = sql_query(viewer->ledger, selections[query->filter], "i",
                               query->before > 0 ? query->before : INT64_MAX);
    while (rows_next(&rows)) {
        struct spell spell = spell_from_row(&rows);
        json_auto_t *row = NULL;
        if (!excuse(viewer, &spell, error))
            return false;
        if (query->filter == BOARD_WAITING && spell.waits == WAIT_NONE)
            continue;
        if (json_array_size(page) == limit) {
            field_set_integer(board, "next", spell.number + 1);
            break;
        }
        if (!row_make(viewer->ledger, &spell, &row, error))
            return false;
        if (row != NULL)
            json_array_append(page, row);
    }
    return rows_end(&rows, error);
}

bool view_board(struct ledger *ledger, const struct config *config, const struct board_query *query,
                json_t **board, struct error *error) {
    AUTO_VIEWER viewer = {0};
    json_auto_t *made = record_new("board", id_fresh().text);
    if (!viewer_start(&viewer, ledger, config, error) || !add_waiting(&viewer, made, error) ||
        !add_numbers(ledger, made, error) || !add_rows(&viewer, query, made, error))
        return false;
    *board = json_incref(made);
    return true;
}

bool view_waiting(struct ledger *ledger, const struct config *config, json_t **waiting,
                  struct error *error) {
    AUTO_VIEWER viewer = {0};
    json_auto_t *made = json_object();
    if (!viewer_start(&viewer, ledger, config, error) || !add_waiting(&viewer, made, error))
        return false;
    *waiting = json_incref(made);
    return true;
}

bool view_episode(struct ledger *ledger, const struct config *config, const char *episode,
                  json_t **row, struct error *error) {
    AUTO_VIEWER viewer = {0};
    struct spell spell;
    return viewer_start(&viewer, ledger, config, error) &&
           spell_load(ledger, episode, &spell, error) && excuse(&viewer, &spell, error) &&
           row_make(ledger, &spell, row, error);
}
