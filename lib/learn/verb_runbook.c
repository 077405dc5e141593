/* hook-probe runbook, and hook-probe distill. */
#include "learn/verb.h"

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cli/records.h"
#include "learn/distill.h"
#include "learn/draft.h"
#include "probe/shelf.h"
#include "record/record.h"

enum { DESCRIPTION_WIDTH = 60, TEXT_WIDTH = 92 };

static json_t *record_of(const json_t *entry) {
    json_t *record = record_new("runbook", field_text(entry, "name"));
    json_object_update(record, (json_t *)entry);
    json_object_del(record, "text");
    return record;
}

static void tell_row(struct buffer *out, const json_t *row) {
    const char *about = field_text(row, "description"), *fault = field_text(row, "fault");
    const size_t kept = utf8_fit(about, strlen(about), DESCRIPTION_WIDTH);
    if (field_is(row, "kind", "draft"))
        text_add_line(out, "%-24s %-10s From the run %s; not in use until it is saved.",
                      field_text(row, "target"), "draft", field_text(row, "report"));
    else if (*fault != '\0')
        text_add_line(out, "%-24s %-10s %s", field_text(row, "name"), "BROKEN", fault);
    else
        text_add_line(out, "%-24s %-10s %.*s%s", field_text(row, "name"),
                      json_is_true(json_object_get(row, "rules")) ? field_text(row, "origin")
                                                                  : "prose",
                      (int)kept, about, about[kept] != '\0' ? "..." : "");
}

static bool list(const struct learner *learner, struct error *error) {
    json_auto_t *rows = json_array(), *catalogue = runbook_catalogue(learner->config);
    if (learner->ledger != NULL && !drafts_list(learner->ledger, rows, error))
        return false;
    for (size_t i = 0; i < json_array_size(catalogue); i++)
        json_array_append_new(rows, record_of(json_array_get(catalogue, i)));
    records_print(learner->text, rows, tell_row, "There are no runbooks.");
    return true;
}

static void tell_text(struct buffer *out, const json_t *record) {
    text_add_indented(out, "", field_text(record, "text"));
}

static void tell_draft(struct buffer *out, const json_t *draft) {
    AUTO_LIST notes = {0};
    tell_text(out, draft);
    tree_to_list(json_object_get(draft, "notes"), &notes);
    buffer_add_text(out, notes.count > 0 ? "\nBefore you save it\n" : "");
    for (size_t i = 0; i < notes.count; i++)
        text_add_wrapped(out, "  ", notes.items[i], TEXT_WIDTH);
    buffer_add_byte(out, '\n');
    text_add_line(out, "This is a draft. To put it in use: hook-probe runbook save %s",
                  field_text(draft, "target"));
}

static void print_one(const struct learner *learner, const json_t *record, record_teller *tell) {
    json_auto_t *records = json_pack("[O]", record);
    records_print(learner->text, records, tell, NULL);
}

static bool show_saved(const struct learner *learner, const char *name, struct error *error) {
    json_auto_t *catalogue = runbook_catalogue(learner->config);
    const json_t *entry;
    size_t i;
    json_array_foreach (catalogue, i, entry) {
        if (!field_is(entry, "name", name))
            continue;
        json_auto_t *record = record_of(entry);
        AUTO_BUFFER text = {0};
        if (!file_read_text(field_text(entry, "path"), RUNBOOK_LIMIT, &text, error))
            return false;
        field_set_text(record, "text", text.data);
        print_one(learner, record, tell_text);
        return true;
    }
    return fail(error, EX_NOINPUT, "there is no runbook or draft \"%s\"", name);
}

static bool show(const struct learner *learner, struct error *error) {
    json_auto_t *draft = NULL;
    if (learner->ledger != NULL && !draft_load(learner->ledger, learner->words[0], &draft, error))
        return false;
    if (draft == NULL)
        return show_saved(learner, learner->words[0], error);
    print_one(learner, draft, tell_draft);
    return true;
}

static bool save(const struct learner *learner, struct error *error) {
    return verb_revise(learner, draft_save, learner->words[0], learner->words[1], error);
}

static bool drop(const struct learner *learner, struct error *error) {
    return verb_revise(learner, draft_drop, learner->words[0], NULL, error);
}

static void tell_version(struct buffer *out, const json_t *version) {
    text_add_line(out, "%3lld  replaced %s  %s", (long long)field_integer(version, "version"),
                  field_text(version, "at"), field_text(version, "path"));
}

static bool versions(const struct learner *learner, struct error *error) {
    json_auto_t *earlier = json_array();
    if (!versions_list(learner->config, learner->words[0], earlier, error))
        return false;
    records_print(learner->text, earlier, tell_version, "It has no earlier version.");
    return true;
}

static bool restore(const struct learner *learner, struct error *error) {
    return verb_revise(learner, version_restore, learner->words[0], learner->words[1], error);
}

bool learn_runbook_verb(const struct learner *learner, struct error *error) {
    static const struct subverb table[] = {{"list", "", 0, 0, list},
                                           {"show", " NAME", 1, 1, show},
                                           {"save", " NAME [DIGEST]", 1, 2, save},
                                           {"drop", " NAME", 1, 1, drop},
                                           {"versions", " NAME", 1, 1, versions},
                                           {"restore", " NAME [VERSION]", 1, 2, restore},
                                           {0}};
    return verb_choose(learner, "runbook", table, error);
}

static void note_namesake(const struct config *config, json_t *draft) {
    AUTO_SHELF shelf = {0};
    shelf_fill(&shelf, config);
    if (list_has(&shelf.names, field_text(draft, "target")))
        tree_append(json_object_get(draft, "notes"),
                    "It will replace the saved runbook of this name. If this is a second cause of "
                    "the alert, distill the run again with another NAME, and keep both.");
}

bool learn_distill_verb(const struct learner *learner, const char *report, struct error *error) {
    json_auto_t *draft = NULL;
    if (!distill(learner->ledger, learner->config, report, learner->words[0], &draft, error))
        return false;
    note_namesake(learner->config, draft);
    if (!draft_keep(learner->ledger, draft, error) || !ledger_commit(learner->ledger, error))
        return false;
    print_one(learner, draft, tell_draft);
    return true;
}
