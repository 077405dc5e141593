/* hook-probe memory. */
#include "learn/verb.h"

#include "base/text.h"
#include "cli/records.h"
#include "learn/notes.h"
#include "learn/suggestion.h"
#include "probe/casefile.h"
#include "record/record.h"

#include <stdio.h>

enum { TEXT_WIDTH = 92, MOST_FOUND = 20 };

static void tell_suggestion(struct buffer *out, const json_t *suggestion) {
    const char *role = field_text(suggestion, "role");
    const int64_t times = field_integer(suggestion, "times");
    text_add_line(out, "%s  %s%s%s, suggested %lld time%s", field_text(suggestion, "target"),
                  field_is(suggestion, "state", "filed") ? "filed as unverified" : "waiting",
                  *role != '\0' ? " for the role " : "", role, (long long)times,
                  text_plural(times));
    text_add_wrapped(out, "    | ", field_text(suggestion, "text"), TEXT_WIDTH);
    text_add_line(out, "    From the run %s of %.10s: %.100s", field_text(suggestion, "report"),
                  field_text(suggestion, "at"), field_text(suggestion, "title"));
    buffer_add_byte(out, '\n');
}

static bool list(const struct learner *learner, struct error *error) {
    json_auto_t *suggestions = json_array();
    int64_t waiting = 0;
    if (learner->ledger != NULL && !suggestions_list(learner->ledger, suggestions, error))
        return false;
    records_print(learner->text, suggestions, tell_suggestion, "No suggestion is waiting.");
    for (size_t i = 0; i < json_array_size(suggestions); i++)
        waiting += field_is(json_array_get(suggestions, i), "state", "waiting");
    if (learner->text && json_array_size(suggestions) > 0)
        printf(
            "A model wrote these after reading alerts and logs, and every later run will be told "
            "what\nyou accept. Decide with: hook-probe memory accept|drop ID ...\n%s",
            waiting >= suggestions_room(learner->config)
                ? "The list is full, so new suggestions are being turned away.\n"
                : "");
    return true;
}

static void tell_notes(struct buffer *out, const json_t *notes) {
    text_add_line(out, "%s", field_text(notes, "title"));
    text_add_indented(out, "    ",
                      *field_text(notes, "text") != '\0' ? field_text(notes, "text") : "(nothing)");
}

static void add_notes(json_t *records, const char *id, const char *title, const char *text) {
    json_t *notes = record_new("notes", id);
    field_set_text(notes, "title", title);
    field_set_text(notes, "text", text);
    json_array_append_new(records, notes);
}

static bool show(const struct learner *learner, struct error *error) {
    const char *role = learner->words[0] != NULL ? learner->words[0] : "";
    AUTO_FREE char *path = notes_memory_path(learner->config, role);
    AUTO_BUFFER methodology = {0};
    AUTO_BUFFER memory = {0};
    AUTO_LIST facts = {0};
    json_auto_t *records = json_array();
    if (!notes_read_methodology(learner->config, &methodology, error) ||
        !notes_read_memory(learner->config, role, &memory, error) ||
        (learner->ledger != NULL && !suggestions_filed(learner->ledger, role, &facts, error)))
        return false;
    AUTO_FREE char *filed = list_join(&facts, "\n");
    if (*role == '\0')
        add_notes(records, "methodology", "Methodology", buffer_text(&methodology));
    add_notes(records, "memory", path, buffer_text(&memory));
    if (facts.count > 0)
        add_notes(records, "facts", "Unverified: filed by runs, and read by no person", filed);
    records_print(learner->text, records, tell_notes, NULL);
    return true;
}

static bool revise_each(const struct learner *learner, verb_change *change, struct error *error) {
    for (char *const *target = learner->words; *target != NULL; target++) {
        if (!verb_revise(learner, change, *target, NULL, error))
            return false;
    }
    return true;
}

static bool accept_each(const struct learner *learner, struct error *error) {
    return revise_each(learner, suggestion_accept, error);
}

static bool drop_each(const struct learner *learner, struct error *error) {
    return revise_each(learner, suggestion_drop, error);
}

static bool search(const struct learner *learner, struct error *error) {
    AUTO_BUFFER words = {0};
    json_auto_t *cases = json_array();
    for (char *const *word = learner->words; *word != NULL; word++)
        buffer_printf(&words, "%s ", *word);
    if (learner->ledger != NULL &&
        !casefile_find(learner->ledger, buffer_text(&words), MOST_FOUND, cases, error))
        return false;
    records_print(learner->text, cases, casefile_tell, "No case has any of those words.");
    return true;
}

bool learn_memory_verb(const struct learner *learner, struct error *error) {
    static const struct subverb table[] = {{"list", "", 0, 0, list},
                                           {"show", " [ROLE]", 0, 1, show},
                                           {"accept", " ID ...", 1, SIZE_MAX, accept_each},
                                           {"drop", " ID ...", 1, SIZE_MAX, drop_each},
                                           {"search", " WORD ...", 1, SIZE_MAX, search},
                                           {0}};
    return verb_choose(learner, "memory", table, error);
}
