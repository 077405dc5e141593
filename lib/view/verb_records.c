/* The verbs that print the records themselves: cat, audit and trace. */
#include "view/verb.h"

#include "base/digest.h"
#include "ledger/spool.h"
#include "ledger/store.h"
#include "view/abridge.h"
#include "view/board.h"
#include "view/display.h"
#include "view/search.h"
#include "view/trace.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

enum { LOOK_AGAIN_MS = 200 };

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
    static char room[64 * 1024]; /* The usual 4 KiB would be a write for every few records. */
    if (!isatty(STDOUT_FILENO))
        setvbuf(stdout, room, _IOFBF, sizeof room);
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
