#include "view/verb.h"

#include "base/text.h"
#include "ledger/spool.h"
#include "ledger/store.h"
#include "stats/stats.h"
#include "view/board.h"
#include "view/display.h"
#include "view/figures.h"
#include "view/metrics.h"
#include "view/trace.h"
#include "view/why.h"

#include <stdio.h>
#include <stdlib.h>

bool verb_open_ledger(struct ledger **ledger, const struct invocation *invocation,
                      struct error *error) {
    spool_catch_up(invocation->config->state);
    return ledger_open(ledger, invocation->config->state, LEDGER_EXISTING, LEDGER_PATIENCE, error);
}

static void print_answer(const struct question_options *options, const json_t *answer,
                         void (*display)(struct screen *screen, const json_t *answer)) {
    if (!options->for_people) {
        tree_print(answer);
        return;
    }
    AUTO_SCREEN screen = screen_open();
    display(&screen, answer);
    screen_flush(&screen);
}

/* A bare number might be a year, so it is refused. */
bool verb_read_time(const char *option, const char *text, int64_t *time, struct error *error) {
    if (text == NULL)
        return true;
    AUTO_FREE char *midnight = xformat("%sT00:00:00Z", text);
    int64_t ago;
    if (text[strspn(text, "0123456789. ")] != '\0' && duration_parse(text, &ago))
        *time = (clock_now() - ago) / SECOND * SECOND;
    else if (!time_parse(text, time) && !time_parse(midnight, time))
        return fail(error, EX_USAGE,
                    "%s: \"%s\" is not like 2h, 2026-12-25 or 2026-12-25T03:00:00Z", option, text);
    *time = *time > 0 ? *time : 1; /* 0 would mean that none was given. */
    return true;
}

bool verb_board(const struct invocation *invocation, const struct question_options *options,
                struct error *error) {
    struct board_query query = {.filter = options->waiting    ? BOARD_WAITING
                                          : options->open     ? BOARD_OPEN
                                          : options->disputed ? BOARD_DISPUTED
                                                              : BOARD_ALL};
    char *end = NULL;
    if (options->waiting + options->open + options->disputed > 1)
        return fail(error, EX_USAGE, "give only one of --waiting, --open and --disputed");
    if (options->limit != NULL && ((query.limit = strtoll(options->limit, &end, 10)) < 1 ||
                                   query.limit > 1000 || *end != '\0'))
        return fail(error, EX_USAGE, "--limit: \"%s\" is not a number from 1 to 1000",
                    options->limit);
    AUTO_LEDGER *ledger = NULL;
    json_auto_t *board = NULL;
    if (!verb_open_ledger(&ledger, invocation, error) ||
        !view_board(ledger, invocation->config, &query, &board, error))
        return false;
    if (options->for_people) {
        print_answer(options, board, display_board);
        return true;
    }
    json_auto_t *rows = json_incref(json_object_get(board, "rows"));
    json_object_set_new(board, "more",
                        json_boolean(json_is_integer(json_object_get(board, "next"))));
    json_object_del(board, "rows");
    json_object_del(board, "next");
    tree_print(board);
    for (size_t i = 0; i < json_array_size(rows); i++)
        tree_print(json_array_get(rows, i));
    return true;
}

bool verb_why(const struct invocation *invocation, const struct question_options *options,
              struct error *error) {
    AUTO_LEDGER *ledger = NULL;
    json_auto_t *answers = NULL;
    if (!verb_open_ledger(&ledger, invocation, error) ||
        !view_why(ledger, invocation->config, invocation->operands[0], &answers, error))
        return false;
    for (size_t i = 0; i < json_array_size(answers); i++) {
        if (i > 0 && options->for_people)
            putchar('\n');
        print_answer(options, json_array_get(answers, i), display_why);
    }
    return true;
}

bool verb_stats(const struct invocation *invocation, const struct question_options *options,
                struct error *error) {
    int64_t since = clock_now() - WEEK;
    if (!verb_read_time("--since", options->since, &since, error))
        return false;
    const int64_t length = (clock_now() - since) / SECOND * SECOND;
    if (length <= 0)
        return fail(error, EX_USAGE, "--since: %s is not in the past", options->since);
    AUTO_LEDGER *ledger = NULL;
    json_auto_t *stats = NULL;
    if (!verb_open_ledger(&ledger, invocation, error) || !view_stats(ledger, length, &stats, error))
        return false;
    print_answer(options, stats, display_stats);
    return true;
}

bool verb_metrics(const struct invocation *invocation, const struct question_options *options,
                  struct error *error) {
    (void)options;
    AUTO_LEDGER *ledger = NULL;
    AUTO_BUFFER text = {0};
    if (!verb_open_ledger(&ledger, invocation, error) ||
        !metrics_write(ledger, invocation->config, &text, error))
        return false;
    fputs(buffer_text(&text), stdout);
    return true;
}
