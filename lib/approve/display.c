#include "approve/display.h"

#include "approve/allow.h"
#include "approve/signature.h"
#include "base/text.h"
#include "record/proposal.h"
#include "record/story.h"
#include "json/field.h"

#define MARGIN "          "

enum { TEXT_WIDTH = 88 };

json_t *display_annotate(const struct config *config, const json_t *proposal,
                         const char *standing) {
    json_t *annotated = json_deep_copy(proposal), *rules = json_array(), *users = json_array();
    for (size_t i = 0; proposal_step(proposal, i) != NULL; i++) {
        const struct config_section *rule = allow_find(config, proposal_step(proposal, i));
        json_array_append_new(rules, tree_string(rule != NULL ? rule->name : NULL));
        json_array_append_new(users, tree_string(config_text(rule, "user", NULL)));
    }
    field_set_text(annotated, "state", standing);
    json_object_set_new(annotated, "allowed_by", rules);
    json_object_set_new(annotated, "users", users);
    field_set_integer(annotated, "life_ms", signature_life(config));
    json_t *demands = json_array();
    if (allow_demander(config, proposal, DEMAND_KEY) != NULL)
        tree_append(demands, DEMAND_KEY);
    if (allow_demander(config, proposal, DEMAND_TWO) != NULL)
        tree_append(demands, DEMAND_TWO);
    json_object_set_new(annotated, "demands", demands);
    return annotated;
}

static void add_field(struct buffer *out, const char *name, const char *text) {
    if (*text == '\0')
        return;
    AUTO_BUFFER one_line = {0};
    AUTO_BUFFER rows = {0};
    text_add_visible(&one_line, text);
    text_add_wrapped(&rows, MARGIN, one_line.data, TEXT_WIDTH);
    buffer_printf(out, "%-*s%s", (int)strlen(MARGIN), name, rows.data + strlen(MARGIN));
}

/* Never wrapped, so that it can be read, and pasted, as the one command that it is. */
static void add_command(struct buffer *out, const char *lead, const json_t *step) {
    buffer_add_text(out, lead);
    story_add_command(out, json_object_get(step, "argv"));
    buffer_add_byte(out, '\n');
}

void display_row(struct buffer *out, const json_t *proposal) {
    const json_t *steps = json_object_get(proposal, "steps");
    AUTO_FREE char *heading = xformat("%s  %s  %s", field_text(proposal, "id"),
                                      field_text(proposal, "state"), field_text(proposal, "title"));
    text_add_visible(out, heading);
    buffer_add_byte(out, '\n');
    for (size_t i = 0; i < json_array_size(steps); i++) {
        add_command(out, "    ", json_array_get(steps, i));
        if (json_is_null(json_array_get(json_object_get(proposal, "allowed_by"), i)))
            buffer_add_text(out, "    (no [fix] rule allows this)\n");
    }
}

static const char *note_on_step(const json_t *proposal, const char *notes, size_t place) {
    return json_string_value(json_array_get(json_object_get(proposal, notes), place));
}

/* The quoting that a command is shown in is also what makes a "*" in a rule stand for itself. */
static void add_rule(struct buffer *out, const json_t *proposal, size_t place) {
    const char *rule = note_on_step(proposal, "allowed_by", place);
    AUTO_BUFFER text = {0};
    if (rule != NULL) {
        buffer_printf(&text, "[fix %s]", rule);
        add_field(out, "  rule", text.data);
    } else if (json_object_get(proposal, "allowed_by") != NULL) {
        add_field(out, "  rule", "none: no [fix] rule allows this, so it cannot run");
        add_command(&text, MARGIN "allow = ", proposal_step(proposal, place));
        if (strstr(text.data, "$'") == NULL) /* A rule has no way to spell a control character. */
            buffer_printf(out, MARGIN "To allow exactly this, put in a [fix] section:\n%s",
                          text.data);
    }
}

static void add_step(struct buffer *out, const json_t *proposal, size_t place) {
    const json_t *step = proposal_step(proposal, place);
    const char *user = note_on_step(proposal, "users", place);
    const char *radius = field_text(step, "blast_radius");
    AUTO_FREE char *lead = xformat("\nStep %-5zu", place + 1);
    add_command(out, lead, step);
    add_field(out, "  host", field_text(step, "host"));
    add_field(out, "  user", user != NULL ? user : "");
    add_field(out, "  risk", field_text(step, "risk"));
    add_field(out, "  radius", *radius != '\0' ? radius : "not stated");
    add_field(out, "  undo", field_text(step, "undo"));
    add_rule(out, proposal, place);
}

void display_proposal(struct buffer *out, const json_t *proposal) {
    const json_t *steps = json_object_get(proposal, "steps");
    const json_t *unknown = json_object_get(proposal, "unknown");
    add_field(out, "Proposal", field_text(proposal, "id"));
    add_field(out, "State", field_text(proposal, "state"));
    add_field(out, "Alert", field_text(proposal, "title"));
    add_field(out, "Because", field_text(proposal, "conclusion"));
    for (size_t i = 0; i < json_array_size(unknown); i++) {
        const char *text = json_string_value(json_array_get(unknown, i));
        add_field(out, "Unknown", text != NULL ? text : "");
    }
    for (size_t i = 0; i < json_array_size(steps); i++)
        add_step(out, proposal, i);
    buffer_add_byte(out, '\n');
    AUTO_LIST demands = {0};
    tree_to_list(json_object_get(proposal, "demands"), &demands);
    AUTO_FREE char *demanded = list_join(&demands, ", ");
    add_field(out, "Demands", demanded);
    add_field(out, "Digest", field_text(proposal, "digest"));
}

void display_endorsement(struct buffer *out, const json_t *approval) {
    add_field(out, "Signed by", field_text(approval, "actor"));
    add_field(out, "Note", field_text(approval, "note"));
    buffer_printf(out, "Nothing has run yet: a second person must approve it by %s.\n",
                  field_text(approval, "expires"));
}

void display_execution(struct buffer *out, const json_t *execution) {
    const json_t *steps = json_object_get(execution, "steps");
    add_field(out, "Signed by", field_text(execution, "actor"));
    add_field(out, "And by", field_text(execution, "endorsed_by"));
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        AUTO_FREE char *lead = field_is(step, "state", "ran")
                                   ? xformat("Exit %-5lld", (long long)field_integer(step, "exit"))
                                   : xstrdup(field_is(step, "state", "unknown")   ? "Unknown   "
                                             : field_is(step, "state", "refused") ? "Refused   "
                                                                                  : "Not run   ");
        add_command(out, lead, step);
        text_add_indented(out, MARGIN, field_text(step, "output"));
        text_add_indented(out, MARGIN, field_text(step, "errors"));
    }
    if (field_is(execution, "outcome", "done"))
        buffer_add_text(out, "The fix ran. It counts as held once the alert ends.\n");
}
