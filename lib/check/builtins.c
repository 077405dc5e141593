/* Which built-in checks a group asks for, and how they report. */
#include "check/inspection.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "check/checklist.h"
#include "check/ignores.h"
#include "check/task.h"

#include <stdlib.h>

#define REWRITE_ADVICE                                                                             \
    "Take it out of that commit, with git rebase -i: a later commit leaves it in the history."

enum { MOST_REPORTED = 50 }; /* By one check, of one file. */

static const struct builtin {
    const char *code;
    const char *key; /* That turns it on, as does its code under "builtin". */
    void (*inspect)(struct inspection *inspection);
    bool is_of_storing; /* That Git holds the bytes is the fault: binary or not, in any commit. */
    const char *advice;
} builtins[] = {
    {"large-files", "max-size", inspect_size, true,
     "Keep it out of Git, or raise max-size in " CHECKLIST_PATH "."},
    {"private-keys", NULL, inspect_keys, true,
     "Take it out of the commit. If it was ever pushed, replace the key."},
    {"conflict-markers", NULL, inspect_conflicts, .advice = "Finish the merge in this file."},
    {"shebangs", NULL, .inspect = inspect_shebang},
    {"execute-bit", NULL, inspect_execute_bit,
     .advice = "Run chmod +x on it and stage it again, or take the line out."},
    {"json", NULL, .inspect = inspect_json},
    {"max-lines", "max-lines", .inspect = inspect_line_count},
    {"max-columns", "max-columns", .inspect = inspect_line_widths},
    {"header", "header", .inspect = inspect_header},
};

struct round {
    struct inspection inspection;
    bool is_on[COUNT(builtins)];
    bool reads_text;
};

static void report(const struct config_section *group, struct check_result *result,
                   struct finding finding) {
    AUTO_FREE char *key = xformat("advice.%s", finding.code);
    finding.tool = CHECK_TOOL;
    finding.advice = config_text(group, key, finding.advice);
    result_add_finding(result, &finding);
    result_worsen(result, RESULT_FAILED);
}

/* A column counts characters, so the bytes that continue one are passed over. */
static void locate(const char *text, const char *at, struct finding *finding) {
    finding->line = finding->column = 1;
    for (const char *end; (end = memchr(text, '\n', (size_t)(at - text))) != NULL; text = end + 1)
        finding->line++;
    for (; text < at; text++)
        finding->column += (*text & 0xC0) != 0x80;
}

/* Of the many versions of a file that may have one fault, the first is enough. */
static bool is_first_blame(struct inspection *inspection) {
    AUTO_FREE char *key = xformat("%s %s", inspection->code, inspection->file->change->path);
    return json_object_get(inspection->blamed, key) == NULL &&
           json_object_set_new_nocheck(inspection->blamed, key, json_true()) == 0;
}

void inspection_report(struct inspection *inspection, const char *at, const char *format, ...) {
    const char *commit = inspection->file->change->commit;
    if (++inspection->reported > MOST_REPORTED || (commit != NULL && !is_first_blame(inspection)))
        return;
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *said = xvformat(format, arguments);
    va_end(arguments);
    const char *more =
        inspection->reported == MOST_REPORTED ? "; any more in this file are not shown" : "";
    AUTO_FREE char *message =
        commit != NULL ? xformat("in commit %.12s, %s", commit, said) : xformat("%s%s", said, more);
    struct finding finding = {.file = inspection->file->change->path,
                              .code = inspection->code,
                              .message = message,
                              .advice = inspection->advice};
    if (at != NULL && !inspection->file->is_binary)
        locate(inspection->text, at, &finding);
    report(inspection->group, inspection->result, finding);
}

bool inspection_next_line(const struct inspection *inspection, struct text_line *line) {
    const char *start = line->next != NULL ? line->next : inspection->text;
    const char *end = memchr(start, '\n', (size_t)(inspection->end - start));
    line->start = start;
    line->next = end != NULL ? end + 1 : inspection->end;
    line->length = (size_t)((end != NULL ? end : inspection->end) - start);
    line->length -= line->length > 0 && start[line->length - 1] == '\r';
    return start < inspection->end;
}

static void begin_check(struct inspection *inspection, const char *code, const char *advice) {
    inspection->code = code;
    inspection->advice = advice;
    inspection->reported = 0;
}

static void inspect(const struct contents *file, void *context) {
    struct round *round = context;
    struct inspection *inspection = &round->inspection;
    inspection->file = file;
    inspection->text = buffer_text(&file->text);
    inspection->end = inspection->text + file->text.length;
    const bool is_earlier = file->change->commit != NULL;
    const bool is_cut = file->size > CONTENTS_LIMIT && !file->is_binary && round->reads_text;
    if (file->fault != 0 || is_cut) {
        begin_check(inspection, "unread", is_cut ? "Exclude it in " CHECKLIST_PATH "." : NULL);
        inspection_report(inspection, NULL, "it could not be checked: %s",
                          is_cut ? "it is text, and over 64 MiB" : strerror(file->fault));
        result_worsen(inspection->result, RESULT_BROKEN);
    }
    const bool is_text = file->fault == 0 && !file->is_binary && !is_cut && !is_earlier;
    for (size_t i = 0; i < COUNT(builtins); i++) {
        begin_check(inspection, builtins[i].code, is_earlier ? REWRITE_ADVICE : builtins[i].advice);
        if (round->is_on[i] && (is_text || builtins[i].is_of_storing))
            builtins[i].inspect(inspection);
    }
    if (is_text)
        inspect_rules(inspection);
}

static bool compile_rules(struct inspection *inspection, struct error *error) {
    const struct config_section *group = inspection->group;
    inspection->rules = xalloc(group->count, sizeof *inspection->rules);
    for (size_t i = 0; i < group->count; i++) {
        const struct config_entry *entry = &group->entries[i];
        struct line_rule *rule = &inspection->rules[inspection->rule_count];
        rule->forbids = text_starts(entry->key, "forbid.");
        if (!rule->forbids && !text_starts(entry->key, "require."))
            continue;
        rule->name = strchr(entry->key, '.') + 1;
        if (!pattern_compile(&rule->pattern, entry->value, PATTERN_LINE, error))
            return false;
        inspection->rule_count++;
    }
    return true;
}

static void round_release(struct round *round) {
    for (size_t i = 0; i < round->inspection.rule_count; i++)
        regfree(&round->inspection.rules[i].pattern);
    free(round->inspection.rules);
    json_decref(round->inspection.blamed);
}

bool task_run_builtins(const struct task *task, struct check_result *result, struct error *error) {
    AUTO(round_release)
    struct round round = {
        .inspection = {.group = task->group, .result = result, .blamed = json_object()}};
    AUTO_LIST named = {0};
    config_list(task->group, "builtin", &named);
    if (!compile_rules(&round.inspection, error))
        return false;
    bool has_work = round.reads_text = round.inspection.rule_count > 0;
    bool looks_back = false;
    for (size_t i = 0; i < COUNT(builtins); i++) {
        const struct builtin *builtin = &builtins[i];
        round.is_on[i] = list_has(&named, builtin->code) ||
                         (builtin->key != NULL && group_has(task->group, builtin->key));
        has_work |= round.is_on[i];
        looks_back |= round.is_on[i] && builtin->is_of_storing;
        round.reads_text |= round.is_on[i] && builtin->inspect != inspect_size;
    }
    AUTO_SELECTION earlier = {0};
    if (looks_back && task->selection.changes->earlier != NULL)
        changes_select(task->selection.changes->earlier, task->group, &earlier);
    if (!has_work || task->selection.count + earlier.count == 0)
        return true;
    result_worsen(result, RESULT_PASSED);
    return contents_each(&task->selection, inspect, &round, error) &&
           (earlier.count == 0 || contents_each(&earlier, inspect, &round, error));
}

bool task_run_ignores(const struct task *task, struct check_result *result, struct error *error) {
    const struct selection *selection = &task->selection;
    AUTO_LIST required = {0};
    AUTO_LIST missing = {0};
    config_list(task->group, "ignored", &required);
    if (required.count == 0 || selection->changes->place == CHANGES_IN_MESSAGE)
        return true;
    result_worsen(result, RESULT_PASSED);
    for (size_t i = 0; i < selection->count; i++) {
        if (globs_fit(&required, selection->files[i]->path))
            report(task->group, result,
                   (struct finding){.file = selection->files[i]->path,
                                    .code = "ignored",
                                    .message = "this file must stay out of the repository",
                                    .advice = "Take it out with git rm --cached."});
    }
    AUTO_FREE char *folder = selection->changes->place == CHANGES_IN_INDEX
                                 ? xformat("%s/ignores.%s", task->scratch, task->group->name)
                                 : NULL;
    if (!ignores_missing(task->repository, folder, &required, &missing, error))
        return false;
    for (size_t i = 0; i < missing.count; i++) {
        AUTO_FREE char *message = xformat("%s is not ignored", missing.items[i]);
        report(task->group, result,
               (struct finding){.file = ".gitignore",
                                .code = "ignored",
                                .message = message,
                                .advice = "Add it to .gitignore, and stage that."});
    }
    return true;
}
