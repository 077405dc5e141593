/* A report as a caller passes it on to people. Outside text cannot steer a terminal from here. */
#include "door/session.h"

#include "base/text.h"
#include "ledger/store.h"
#include "record/story.h"

/* Deep enough to be a block of code under an item of a list. */
#define QUOTE_INDENT "      "

static void add_item(struct buffer *out, const char *text) {
    buffer_add_text(out, "- ");
    text_add_visible(out, text);
    buffer_add_byte(out, '\n');
}

static void add_quote(struct buffer *out, const char *text) {
    buffer_add_byte(out, '\n');
    text_add_indented(out, QUOTE_INDENT, text);
}

static void add_sentence(struct buffer *out, const json_t *sentence) {
    add_item(out, json_is_string(sentence) ? json_string_value(sentence) : "");
}

static void add_observation(struct buffer *out, const json_t *observation) {
    add_item(out, field_text(observation, "text"));
    add_quote(out, field_text(observation, "quote"));
}

static void add_step(struct buffer *out, const json_t *step) {
    AUTO_FREE char *about = xformat("On %s. Risk: %s Undo: %s", field_text(step, "host"),
                                    field_text(step, "risk"), field_text(step, "undo"));
    AUTO_BUFFER command = {0};
    story_add_command(&command, json_object_get(step, "argv"));
    add_item(out, about);
    add_quote(out, buffer_text(&command));
}

static void add_section(struct buffer *out, const char *heading, const json_t *items,
                        void (*add)(struct buffer *out, const json_t *item)) {
    if (json_array_size(items) > 0)
        buffer_printf(out, "\n%s:\n\n", heading);
    for (size_t i = 0; i < json_array_size(items); i++)
        add(out, json_array_get(items, i));
}

bool session_add_answer(struct ledger *ledger, const struct session *session, struct buffer *out,
                        struct error *error) {
    const struct id proposal_id = id_derive(session->last_run.text, "proposal");
    json_auto_t *report = NULL, *proposal = NULL;
    if (!store_load(ledger, "report", session->last_run.text, &report, error) ||
        !store_load(ledger, "proposal", proposal_id.text, &proposal, error))
        return false;
    if (field_is(report, "outcome", "refused"))
        buffer_add_text(out, "Not investigated: ");
    text_add_indented(out, "",
                      report != NULL ? field_text(report, "conclusion")
                                     : "The report has been pruned from the ledger.");
    add_section(out, "Observed", json_object_get(report, "observed"), add_observation);
    add_section(out, "Inferred", json_object_get(report, "inferred"), add_sentence);
    add_section(out, "Not known", json_object_get(report, "unknown"), add_sentence);
    AUTO_FREE char *heading =
        xformat("Proposed as %s, and not run until a person signs it", proposal_id.text);
    add_section(out, heading, json_object_get(proposal, "steps"), add_step);
    return true;
}
