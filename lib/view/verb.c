#include "view/verb.h"

#include "base/digest.h"
#include "base/text.h"
#include "ledger/spool.h"
#include "ledger/store.h"
#include "stats/stats.h"
#include "view/abridge.h"
#include "view/board.h"
#include "view/display.h"
#include "view/figures.h"
#include "view/metrics.h"
#include "view/search.h"
#include "view/trace.h"
#include "view/why.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LOOK_AGAIN_MS = 200 };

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

struct printer {
    const struct question_options *options;
    struct screen screen;
    struct story story;
    bool tools;
};

#define AUTO_PRINTER AUTO(printer_release) struct printer

static void printer_release(struct printer *printer) {
    screen_release(&printer->screen);
}

static struct printer printer_open(const struct question_options *options) {
    const struct screen screen = screen_open();
    return (struct printer){.options = options, .screen = screen, .story = {.width = screen.width}};
}

static void print_line(void *context, const char *line, size_t length) {
    struct printer *printer = context;
    if (!printer->options->for_people) {
        fwrite(line, 1, length, stdout);
        putchar('\n');
        return;
    }
    json_auto_t *record = tree_parse(line);
    if (printer->tools)
        display_tool_call(&printer->screen, &printer->story, record);
    else
        story_tell(&printer->story, record, &printer->screen.text);
    if (printer->options->bytes)
        display_bytes(&printer->screen, record);
    screen_flush(&printer->screen);
}

/* Asking for no event still reports that the reader has gone. */
static bool wait_for_more(const char *state) {
    struct pollfd reader = {.fd = STDOUT_FILENO};
    if (fflush(stdout) != 0 || poll(&reader, 1, LOOK_AGAIN_MS) > 0)
        return false;
    spool_catch_up(state);
    return true;
}

static bool print_found(const struct invocation *invocation, struct printer *printer,
                        struct error *error) {
    const struct question_options *options = printer->options;
    AUTO_MATCHERS matchers = {0};
    AUTO_FREE char *kinds = list_join(&options->kinds, ",");
    struct search search = {.kinds = kinds,
                            .words = options->search,
                            .matchers = &matchers,
                            .tools = printer->tools,
                            .refused = options->refused};
    for (int i = 0; i < invocation->count; i++) {
        if (!matchers_add(&matchers, invocation->operands[i], error)) {
            error->status = EX_USAGE;
            return false;
        }
    }
    AUTO_LEDGER *ledger = NULL;
    int64_t position = 0;
    bool found = verb_read_time("--since", options->since, &search.since, error) &&
                 verb_read_time("--until", options->until, &search.until, error) &&
                 verb_open_ledger(&ledger, invocation, error);
    do
        found = found && search_forward(ledger, &search, &position, print_line, printer, error);
    while (found && options->follow && wait_for_more(invocation->config->state));
    return found;
}

bool verb_cat(const struct invocation *invocation, const struct question_options *options,
              struct error *error) {
    AUTO_PRINTER printer = printer_open(options);
    printer.story.brief = true;
    return print_found(invocation, &printer, error);
}

bool verb_audit(const struct invocation *invocation, const struct question_options *options,
                struct error *error) {
    AUTO_PRINTER printer = printer_open(options);
    printer.tools = true;
    return print_found(invocation, &printer, error);
}

static void keep_line(void *line, const char *text, size_t length) {
    buffer_add(line, text, length);
}

/* From the line and not from a tree, which would have repaired any NUL. */
static bool find_raw(const struct record *record, struct buffer *bytes, struct error *error) {
    static const char *const names[] = {"body", "input", "output"};
    for (size_t i = 0; i < COUNT(names); i++) {
        AUTO_FREE char *coded_name = xformat("%s_base64", names[i]);
        const struct node *plain = node_get(record->root, names[i]),
                          *coded = node_get(record->root, coded_name);
        if (node_is(plain, NODE_STRING)) {
            node_add_bytes(bytes, plain);
            return true;
        }
        if (!node_is(coded, NODE_STRING))
            continue;
        AUTO_FREE char *text = node_text(coded);
        return base64_decode(bytes, text, strlen(text)) ||
               fail(error, EX_DATAERR, "%s: its %s is not base64", record->id.text, coded_name);
    }
    return fail(error, EX_NOINPUT, "%s is a %s record, with no body, input or output",
                record->id.text, record->kind);
}

static bool print_raw(struct ledger *ledger, const char *id, struct error *error) {
    AUTO_BUFFER line = {0};
    AUTO_BUFFER bytes = {0};
    AUTO_SCANNER scanner = {0};
    struct record record;
    int64_t position;
    if (isatty(STDOUT_FILENO))
        return fail(error, EX_USAGE, "--raw is for a pipe or a file; on a terminal, use --bytes");
    if (!store_position(ledger, id, &position, error) ||
        !query_visit(ledger, position, keep_line, &line, error))
        return false;
    if (record_read(&record, &scanner, buffer_text(&line), line.length) != NULL)
        return fail(error, EX_NOINPUT, "--raw needs the id of one record, and %s is not", id);
    if (!find_raw(&record, &bytes, error))
        return false;
    fwrite(buffer_text(&bytes), 1, bytes.length, stdout);
    return true;
}

static bool print_heading(struct ledger *ledger, const struct config *config, const char *episode,
                          struct screen *screen, struct error *error) {
    json_auto_t *row = NULL;
    if (*episode != '\0' && !view_episode(ledger, config, episode, &row, error))
        return false;
    if (row != NULL) {
        display_episode(screen, row);
        screen_end_line(screen);
    }
    return true;
}

bool verb_trace(const struct invocation *invocation, const struct question_options *options,
                struct error *error) {
    AUTO_LEDGER *ledger = NULL;
    AUTO_PRINTER printer = printer_open(options);
    json_auto_t *positions = json_array();
    struct id id, episode;
    if (!verb_open_ledger(&ledger, invocation, error) ||
        !trace_resolve(ledger, invocation->operands[0], &id, error))
        return false;
    if (options->raw)
        return print_raw(ledger, id.text, error);
    bool told = trace_positions(ledger, id.text, WHOLE_STORY, positions, &episode, error) &&
                (!options->for_people ||
                 print_heading(ledger, invocation->config, episode.text, &printer.screen, error));
    const bool abridged = options->for_people && !options->bytes;
    AUTO_ABRIDGER abridger = {.visit = print_line, .context = &printer};
    told = told && query_visit_each(ledger, positions, abridged ? abridger_take : print_line,
                                    abridged ? (void *)&abridger : &printer, error);
    if (told && abridged) {
        abridger_flush(&abridger);
        puts("\nWith --bytes, this also shows all that came in and went out.");
    }
    return told;
}
