#include "finding/verb.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/user.h"
#include "finding/history.h"
#include "finding/place.h"
#include "finding/reading.h"
#include "finding/show.h"
#include "ledger/ledger.h"
#include "json/toon.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FOUND = 1, NOT_INSTALLED = 127, USUAL_TOP = 10 };

static void report(const struct config *config, const struct check_run *run,
                   enum show_format format) {
    AUTO_BUFFER out = {0};
    show_run(&out, run, format, false);
    fputs(buffer_text(&out), stdout);
    /* Such as that it found no file to look at, which a run by hand would have shown. */
    if (check_run_passed(run) && run->results->output.length > 0) {
        AUTO_BUFFER remarks = {0};
        text_add_indented(&remarks, "", run->results->output.data);
        fputs(buffer_text(&remarks), stderr);
    }
    history_keep(config, run);
}

bool finding_goes_on_despite(const struct error *error) {
    if (user_is_agent())
        complain("%s; going on without the repository's settings", error->message);
    return user_is_agent();
}

/*
 * hook-guard judged an agent's call as it was typed, and a repository may be anybody's. So for an
 * agent it may say how a known linter's output is read, but not add to the linter's arguments.
 */
static bool load_for(struct linters *linters, const struct invocation *invocation,
                     const struct config *repository, struct error *error) {
    const char *program = linter_name_in(invocation->operands);
    if (!linters_load(linters, invocation->config, repository, error)) {
        if (repository == NULL || !finding_goes_on_despite(error))
            return false;
    } else if (repository == NULL || !user_is_agent() ||
               !linter_is_known(invocation->config, program) ||
               !linter_is_commanded_by(linter_find(linters, program), repository)) {
        return true;
    }
    linters_release(linters);
    return linters_load(linters, invocation->config, NULL, error);
}

static void run_linter(const struct reading *reading, char *const *argv,
                       struct check_result *result) {
    const int input = STDIN_FILENO;
    AUTO_RESULT ended = {0};
    process_run(
        &(struct process){
            .argv = argv, .input_from = &input, .contained = true, .pass_on = reading_keep_all},
        &ended);
    result_release(result);
    result->name = xstrdup(reading->tool);
    reading_take(reading, &ended, result);
}

/* Whether it failed over an option that we added, as a release older than the option does. */
static bool refused_our_flags(const struct check_result *result, const struct list *argv,
                              char *const *words) {
    AUTO_LIST typed = {0};
    AUTO_LIST said = {0};
    for (; *words != NULL; words++)
        list_add(&typed, *words);
    if (result->status != RESULT_BROKEN || json_array_size(result->findings) > 0)
        return false;
    list_split(&said, buffer_text(&result->output), " \n'\"`");
    for (size_t i = 0; i < argv->count; i++) {
        const char *word = argv->items[i];
        if (*word == '-' && !list_has(&typed, word) && list_has(&said, word))
            return true;
    }
    return false;
}

bool finding_verb_tool(const struct invocation *invocation, const struct config *repository,
                       const char *format, struct error *error) {
    char *const *words = invocation->operands;
    enum show_format chosen;
    AUTO_LINTERS linters = {0};
    if (!show_format_choose(format, &chosen, error) ||
        !load_for(&linters, invocation, repository, error))
        return false;
    const struct linter *linter = linter_require(&linters, linter_name_in(words), error);
    AUTO_LIST argv = {0};
    if (linter == NULL || !linter_command(linter, words, &argv, error))
        return false;
    if (linter_use_of(linter, words) == LINTER_ASIDE) {
        execvp(words[0], words);
        return fail(error, NOT_INSTALLED, "cannot run %s: %s", words[0], strerror(errno));
    }
    AUTO_FREE char *folder = path_absolute(".");
    const struct reading reading = {
        .linter = linter, .tool = linter_name_in(words), .root = folder};
    AUTO_CHECK_RESULT result = {0};
    run_linter(&reading, argv.items, &result);
    if (refused_our_flags(&result, &argv, words))
        run_linter(&reading, words, &result);
    report(invocation->config,
           &(struct check_run){.name = "tool",
                               .root = folder,
                               .results = &result,
                               .count = 1,
                               .duration = result.duration},
           chosen);
    return !result_is_bad(&result) ||
           fail(error, result.exit_status != 0 ? result.exit_status : FOUND, "%s", "");
}

static void add_recurrence(struct buffer *out, const json_t *record) {
    AUTO_FREE char *heading =
        xformat("%s %s", field_text(record, "tool"), field_text(record, "code"));
    const char *message = field_text(record, "message"), *file = field_text(record, "file");
    AUTO_FREE char *latest =
        xformat("%s%s%.*s", file, *file != '\0' ? ": " : "", (int)strcspn(message, "\n"), message);
    buffer_printf(out, "%5lld %5lld %5lld  ", (long long)field_integer(record, "count"),
                  (long long)field_integer(record, "runs"),
                  (long long)field_integer(record, "files"));
    text_add_visible(out, text_trim(heading));
    buffer_add_text(out, "\n                   latest: ");
    text_add_visible(out, latest);
    if (*field_text(record, "advice") != '\0') {
        buffer_add_text(out, "\n                   advice: ");
        text_add_visible(out, field_text(record, "advice"));
    }
    buffer_add_byte(out, '\n');
}

static void print_ranking(const json_t *ranked, size_t most, enum show_format format) {
    AUTO_BUFFER out = {0};
    json_auto_t *rows = json_array(), *document = json_pack("{s:O}", "recurring", rows);
    if (format == SHOW_HUMAN)
        buffer_add_text(&out, json_array_size(ranked) > 0 ? "TIMES  RUNS FILES  FINDING\n"
                                                          : "No findings are on record here.\n");
    for (size_t i = 0; i < json_array_size(ranked) && i < most; i++) {
        const json_t *record = json_array_get(ranked, i);
        if (format == SHOW_JSON)
            tree_print(record);
        else if (format == SHOW_HUMAN)
            add_recurrence(&out, record);
        else
            json_array_append_new(
                rows, show_row(record, "count runs files tool code file message advice"));
    }
    if (format == SHOW_TOON) {
        toon_write(&out, document, TOON_USUAL);
        buffer_add_byte(&out, '\n');
    }
    fputs(buffer_text(&out), stdout);
}

bool finding_verb_analyze(const struct invocation *invocation, const char *format, const char *top,
                          struct error *error) {
    const size_t most = top != NULL ? strtoul(top, NULL, 10) : USUAL_TOP;
    if (most == 0 || (top != NULL && top[strspn(top, "0123456789")] != '\0'))
        return fail(error, EX_USAGE, "--top takes a number above 0, not \"%s\"", top);
    AUTO_FREE char *folder = path_absolute(".");
    AUTO_PLACE place = place_find(folder);
    AUTO_LIST files = {0};
    for (int i = 0; i < invocation->count; i++)
        list_adopt(&files, place_name(invocation->operands[i], folder, place.top));
    const struct history_question question = {
        .repository = place.repository, .files = &files, .patience = LEDGER_PATIENCE};
    enum show_format chosen;
    json_auto_t *ranked = json_array();
    if (!show_format_choose(format, &chosen, error) ||
        !history_rank(invocation->config, &question, ranked, error))
        return false;
    print_ranking(ranked, most, chosen);
    return true;
}
