/* Counts the kept findings by tool and code. They are met newest first. */
#include "finding/history.h"

#include "base/file.h"
#include "base/text.h"
#include "ledger/spool.h"
#include "ledger/sql.h"
#include "record/record.h"

#include <stdlib.h>

#define FINDING_CUE "\"kind\":\"finding\""

struct tally {
    const struct history_question *question;
    struct time_text since;
    struct buffer cue; /* A text that every line of interest holds, to spare parsing the rest. */
    json_t *spooled;   /* The findings that are yet to be counted, oldest first. */
    json_t *counted;   /* The set of those ids, since the ledger may have them too by now. */
    json_t *groups;    /* By tool and code: the latest, a count, and the sets of runs and files. */
};

static bool is_asked_for(const struct tally *tally, const json_t *finding) {
    const struct list *files = tally->question->files;
    bool is_named = files->count == 0;
    for (size_t i = 0; i < files->count && !is_named; i++)
        is_named = text_is(files->items[i], ".") ||
                   path_within(field_text(finding, "file"), files->items[i]);
    return is_named && field_is(finding, "kind", "finding") &&
           field_is(finding, "repository", tally->question->repository) &&
           strcmp(field_text(finding, "at"), tally->since.text) >= 0;
}

static void count(struct tally *tally, json_t *finding) {
    const char *code = field_text(finding, "code");
    if (!is_asked_for(tally, finding) ||
        json_object_get(tally->counted, field_text(finding, "id")) != NULL)
        return;
    AUTO_FREE char *key = xformat("%s\n%s", field_text(finding, "tool"),
                                  *code != '\0' ? code : field_text(finding, "message"));
    if (json_object_get(tally->groups, key) == NULL)
        json_object_set_new(tally->groups, key,
                            json_pack("{s:O, s:{}, s:{}}", "latest", finding, "runs", "files"));
    json_t *group = json_object_get(tally->groups, key);
    field_set_integer(group, "count", field_integer(group, "count") + 1);
    json_object_set(json_object_get(group, "runs"), field_text(finding, "cause"), json_true());
    if (*field_text(finding, "file") != '\0')
        json_object_set(json_object_get(group, "files"), field_text(finding, "file"), json_true());
}

static void note_spooled(void *context, const char *line, size_t length) {
    (void)length;
    struct tally *tally = context;
    if (strstr(line, tally->cue.data) != NULL)
        json_array_append_new(tally->spooled, tree_parse(line));
}

static bool count_stored(struct tally *tally, const char *state, struct error *error) {
    AUTO_LEDGER *ledger = NULL;
    if (!ledger_open(&ledger, state, LEDGER_EXISTING, tally->question->patience, error))
        return error->status == EX_NOINPUT;
    AUTO_ROWS rows = sql_query(
        ledger,
        "SELECT line FROM records INDEXED BY records_by_kind CROSS JOIN contents USING (position)"
        " WHERE kind = 'finding' ORDER BY position DESC LIMIT ?",
        "i", tally->question->latest > 0 ? tally->question->latest : (int64_t)-1);
    while (rows_next(&rows)) {
        if (strstr(rows_text(&rows, 0), tally->cue.data) == NULL) /* Far quicker than instr(). */
            continue;
        json_auto_t *finding = tree_parse(rows_text(&rows, 0));
        count(tally, finding);
    }
    return rows_end(&rows, error);
}

static json_t *recurrence_of(const json_t *group) {
    static const char *const keys[] = {"tool",   "code", "level", "message",
                                       "advice", "file", "line"};
    const json_t *latest = json_object_get(group, "latest");
    json_t *record = record_new("recurrence", id_fresh().text);
    field_copy(record, group, "count");
    field_set_integer(record, "runs", (int64_t)json_object_size(json_object_get(group, "runs")));
    field_set_integer(record, "files", (int64_t)json_object_size(json_object_get(group, "files")));
    for (size_t i = 0; i < COUNT(keys); i++)
        field_copy(record, latest, keys[i]);
    field_set_text(record, "last_at", field_text(latest, "at"));
    return record;
}

static int compare_recurrences(const void *left, const void *right) {
    const json_t *one = *(json_t *const *)left, *other = *(json_t *const *)right;
    static const char *const numbers[] = {"count", "runs"}, *const texts[] = {"tool", "code",
                                                                              "message"};
    int order = 0;
    for (size_t i = 0; i < COUNT(numbers) && order == 0; i++) {
        const int64_t excess = field_integer(other, numbers[i]) - field_integer(one, numbers[i]);
        order = (excess > 0) - (excess < 0);
    }
    for (size_t i = 0; i < COUNT(texts) && order == 0; i++)
        order = strcmp(field_text(one, texts[i]), field_text(other, texts[i]));
    return order;
}

static void rank(json_t *groups, json_t *ranked) {
    const char *key;
    const json_t *group;
    json_object_foreach (groups, key, group)
        json_array_append_new(ranked, recurrence_of(group));
    tree_sort(ranked, compare_recurrences);
}

static void add_cue(struct buffer *cue, const struct history_question *question) {
    const struct list *files = question->files;
    const bool is_one = files->count == 1 && !text_is(files->items[0], ".");
    json_auto_t *text = tree_string(is_one ? files->items[0] : question->repository);
    tree_write(cue, text);
    buffer_cut(cue, cue->length - 1); /* A folder's name goes on. */
}

bool history_rank(const struct config *config, const struct history_question *question,
                  json_t *ranked, struct error *error) {
    json_auto_t *spooled = json_array(), *counted = json_object(), *groups = json_object();
    struct tally tally = {.question = question,
                          .since = time_format(question->since),
                          .spooled = spooled,
                          .counted = counted,
                          .groups = groups};
    add_cue(&tally.cue, question);
    spool_peek(config->state, FINDING_CUE, note_spooled, &tally);
    for (size_t i = json_array_size(spooled); i-- > 0;) {
        count(&tally, json_array_get(spooled, i));
        json_object_set(counted, field_text(json_array_get(spooled, i), "id"), json_true());
    }
    const bool counted_all = count_stored(&tally, config->state, error);
    buffer_release(&tally.cue);
    rank(groups, ranked);
    return counted_all;
}
