/* What steers the investigator: runbooks, memory and methodology, and what is offered for them. */
#include "board/page.h"

#include "base/file.h"
#include "base/text.h"
#include "learn/draft.h"
#include "learn/notes.h"
#include "learn/suggestion.h"
#include "probe/runbook.h"

/* A file that cannot be read is worth a line on the page, not the loss of it. */
static void add_notes(json_t *all, const char *role, bool read, const struct buffer *text,
                      const struct error *fault) {
    json_t *notes = json_object();
    field_set_text(notes, "role", role);
    field_set_text(notes, read ? "text" : "fault", read ? buffer_text(text) : fault->message);
    json_array_append_new(all, notes);
}

static void add_memory(const struct visit *visit, json_t *memories, const char *role) {
    AUTO_BUFFER text = {0};
    struct error fault;
    add_notes(memories, role, notes_read_memory(visit->config, role, &text, &fault), &text, &fault);
}

static void add_memories(const struct visit *visit) {
    json_t *memories = visit_array(visit, "memories");
    AUTO_FREE char *folder = path_from(visit->config->folder, "memory");
    AUTO_LIST files = {0};
    add_memory(visit, memories, "");
    folder_list(folder, &files);
    for (size_t i = 0; i < files.count; i++) {
        if (!text_ends(files.items[i], ".md"))
            continue;
        AUTO_FREE char *role = xstrndup(files.items[i], strlen(files.items[i]) - strlen(".md"));
        add_memory(visit, memories, role);
    }
}

bool page_knowledge(const struct visit *visit, struct error *error) {
    AUTO_BUFFER methodology = {0};
    struct error fault;
    json_object_set_new(visit->page, "runbooks", runbook_catalogue(visit->config));
    add_memories(visit);
    add_notes(visit_array(visit, "methodology"), "",
              notes_read_methodology(visit->config, &methodology, &fault), &methodology, &fault);
    return drafts_list(visit->ledger, visit_array(visit, "drafts"), error) &&
           suggestions_list(visit->ledger, visit_array(visit, "suggestions"), error);
}

/* The name only ever chooses among those of the catalogue, and never makes a path. */
static bool add_saved(const struct visit *visit, const char *name, struct error *error) {
    json_auto_t *catalogue = runbook_catalogue(visit->config);
    json_t *entry;
    size_t i;
    json_array_foreach (catalogue, i, entry) {
        AUTO_BUFFER text = {0};
        struct error fault;
        if (!field_is(entry, "name", name))
            continue;
        if (file_read_text(field_text(entry, "path"), RUNBOOK_LIMIT, &text, &fault))
            field_set_text(entry, "text", buffer_text(&text));
        json_object_set(visit->page, "runbook", entry);
        return !field_is(entry, "origin", "distilled") ||
               versions_list(visit->config, name, visit_array(visit, "versions"), error);
    }
    return true;
}

bool page_runbook(const struct visit *visit, struct error *error) {
    return add_saved(visit, field_text(visit->query, "name"), error) &&
           (json_object_get(visit->page, "runbook") != NULL ||
            fail(error, EX_NOINPUT, "there is no such runbook"));
}

/* As with a fix, the address names the version, and only a refusal shows another in its place. */
bool page_draft(const struct visit *visit, struct error *error) {
    const char *name = field_text(visit->query, "name");
    json_auto_t *draft = NULL;
    if (!draft_load(visit->ledger, name, &draft, error))
        return false;
    const bool is_meant = text_is(visit->request->method, "POST") ||
                          field_is(draft, "digest", field_text(visit->query, "digest"));
    if (draft != NULL)
        json_object_set(visit->page, is_meant ? "draft" : "newer", draft);
    return add_saved(visit, name, error);
}
