/* A group's "review": the diff on its way out, and the model's remarks as findings. */
#include "check/review.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "check/checklist.h"
#include "check/inspection.h"
#include "check/task.h"
#include "finding/reading.h"
#include "secret/redact.h"

/* A line from the middle of one of these has no shape by which to redact it. */
#define WITHHELD                                                                                   \
    ".env .env.* .envrc *.env *.pem *.key *.ppk id_rsa id_ecdsa id_ed25519 .netrc .pgpass"

#define TOOL "review"

enum { USUAL_BYTES = 100000, MOST_BYTES = 16 * 1024 * 1024 };
enum { LOOKAHEAD = 4096 }; /* So that a secret across the cut is still known for one. */

static bool add_diff(const char *const argv[], size_t limit, struct buffer *diff,
                     struct error *error) {
    struct git_stream stream;
    if (!git_open(&stream, argv, NULL, error))
        return false;
    const size_t room = limit - diff->length;
    const size_t got = fread(buffer_room(diff, room), 1, room, stream.output);
    buffer_cut(diff, diff->length + got);
    return git_close(&stream, error) || got == room;
}

static bool read_diff(const struct changes *changes, const struct list *paths, size_t limit,
                      struct buffer *diff, struct error *error) {
    for (size_t next = 0; next < paths->count && diff->length < limit;) {
        AUTO_LIST argv = {0};
        list_split(&argv,
                   "git --literal-pathspecs diff --no-color --no-ext-diff --no-textconv "
                   "--no-renames --no-prefix --unified=3",
                   " ");
        list_add(&argv, changes->place == CHANGES_IN_INDEX ? "--cached" : "HEAD");
        if (changes->base != NULL)
            list_add(&argv, changes->base);
        list_add(&argv, "--");
        argv_add_names(&argv, paths, &next);
        if (!add_diff((const char *const *)argv.items, limit, diff, error))
            return false;
    }
    for (size_t i = 0; i < diff->length; i++)
        diff->data[i] = diff->data[i] != '\0' ? diff->data[i] : ' ';
    return true;
}

static json_t *ask(const struct task *task, const char *diff, struct error *error) {
    json_auto_t *request = json_pack("{s:o, s:[], s:I}", "diff", tree_string(diff), "guidance",
                                     "ms", (json_int_t)(task->deadline - clock_elapsed()));
    config_foreach_value (entry, task->group, "guidance") {
        tree_append(json_object_get(request, "guidance"), "%s", entry->value);
    }
    AUTO_FREE char *input = tree_text(request);
    AUTO_LIST argv = {0};
    AUTO_RESULT ended = {0};
    list_adopt(&argv, path_beside_program("hook-judge"));
    list_add(&argv, REVIEW_VERB);
    config_export(task->user);
    process_run(&(struct process){.argv = argv.items,
                                  .input = input,
                                  .timeout = task->deadline - clock_elapsed() + SECOND,
                                  .contained = true,
                                  .pass_on = reading_keep_all},
                &ended);
    json_t *answer = ended.exit_status == 0 ? tree_parse(buffer_text(&ended.output)) : NULL;
    if (answer == NULL)
        error_set(error, EX_UNAVAILABLE, "the diff was not reviewed: %s",
                  ended.errors.length > 0 ? text_trim(ended.errors.data) : "no answer came");
    return answer;
}

static void remark(struct check_result *result, const char *code, enum finding_level level,
                   const char *message) {
    result_add_finding(
        result, &(struct finding){.tool = TOOL, .code = code, .level = level, .message = message});
}

static void take_answer(const json_t *answer, const struct list *paths, bool blocks,
                        struct check_result *result) {
    const json_t *findings = json_object_get(answer, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *said = json_array_get(findings, i);
        const bool is_placed = list_has(paths, field_text(said, "file"));
        const bool stops = blocks && field_is(said, "level", "error");
        result_add_finding(result,
                           &(struct finding){.tool = TOOL,
                                             .file = is_placed ? field_text(said, "file") : NULL,
                                             .line = is_placed ? field_integer(said, "line") : 0,
                                             .code = "review",
                                             .level = stops ? FINDING_ERROR : FINDING_WARNING,
                                             .message = field_text(said, "message")});
        result_worsen(result, stops ? RESULT_FAILED : RESULT_PASSED);
    }
    const json_t *cost = json_object_get(answer, "cost_usd");
    buffer_printf(&result->output, "reviewed by %s", field_text(answer, "model"));
    if (json_is_true(json_object_get(answer, "cached")))
        buffer_add_text(&result->output, ", from the cache\n");
    else if (json_is_number(cost))
        buffer_printf(&result->output, ", for $%.4f\n", json_number_value(cost));
    else
        buffer_add_text(&result->output, ", at an unknown cost\n");
}

/* A private key may be in a file of any name, and a hunk may begin below its first line. */
static void add_unless_secret(const struct contents *file, void *paths) {
    AUTO_LIST withheld = {0};
    list_split(&withheld, WITHHELD, " ");
    if (!globs_fit(&withheld, file->change->path) && !contents_hold_key(file))
        list_add(paths, file->change->path);
}

bool task_run_review(const struct task *task, struct check_result *result, struct error *error) {
    const struct config_section *settings = config_find(task->user, "review", "");
    if (!group_has(task->group, "review") || settings == NULL)
        return true;
    AUTO_LIST paths = {0};
    if (!contents_each(&task->selection, add_unless_secret, &paths, error))
        return false;
    const int64_t wanted = config_number(settings, "max-bytes", USUAL_BYTES);
    const size_t limit = wanted < MOST_BYTES ? (size_t)wanted : MOST_BYTES;
    AUTO_BUFFER diff = {0};
    if (!read_diff(task->selection.changes, &paths, limit + LOOKAHEAD, &diff, error))
        return false;
    if (diff.length == 0)
        return true;
    AUTO(redactor_release) struct redactor redactor = {0};
    redactor_learn(&redactor, task->user,
                   config_find(task->user, "model", config_text(settings, "model", "")));
    redactor_learn_environment(&redactor);
    AUTO_FREE char *clean = redact(&redactor, diff.data, limit);
    json_auto_t *answer = ask(task, clean, error);
    const bool blocks = text_is(config_text(task->group, "review", ""), "block");
    result_worsen(result, RESULT_PASSED);
    if (answer == NULL && !blocks)
        remark(result, "unreviewed", FINDING_WARNING, error->message);
    if (answer == NULL)
        return !blocks;
    take_answer(answer, &paths, blocks, result);
    if (diff.length > limit)
        remark(result, "cut", FINDING_NOTE,
               "the diff is over max-bytes: only its start was reviewed");
    return true;
}
