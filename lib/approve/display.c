#include "approve/display.h"

#include "approve/allow.h"
#include "base/text.h"
#include "record/story.h"
#include "json/field.h"

#define MARGIN "          "

enum { TEXT_WIDTH = 88 };

json_t *display_annotate(const struct config *config, const json_t *proposal,
                         const char *standing) {
    const json_t *steps = json_object_get(proposal, "steps");
    json_t *annotated = json_deep_copy(proposal), *rules = json_array();
    for (size_t i = 0; i < json_array_size(steps); i++) {
        AUTO_LIST argv = {0};
        tree_to_list(json_object_get(json_array_get(steps, i), "argv"), &argv);
        const struct config_section *rule = allow_find(config, &argv);
        json_array_append_new(rules, tree_string(rule != NULL ? rule->name : NULL));
    }
    field_set_text(annotated, "state", standing);
    json_object_set_new(annotated, "allowed_by", rules);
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
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        const char *rule =
            json_string_value(json_array_get(json_object_get(proposal, "allowed_by"), i));
        AUTO_FREE char *lead = xformat("\nStep %-5zu", i + 1);
        AUTO_FREE char *allowed = rule != NULL ? xformat("[fix %s]", rule) : NULL;
        add_command(out, lead, step);
        add_field(out, "  host", field_text(step, "host"));
        add_field(out, "  risk", field_text(step, "risk"));
        add_field(out, "  undo", field_text(step, "undo"));
        add_field(out, "  rule",
                  allowed != NULL ? allowed : "none: no [fix] rule allows this, so it cannot run");
    }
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
                                   : xstrdup("Not run   ");
        add_command(out, lead, step);
        text_add_indented(out, MARGIN, field_text(step, "output"));
        text_add_indented(out, MARGIN, field_text(step, "errors"));
    }
    if (field_is(execution, "outcome", "done"))
        buffer_add_text(out, "The fix ran. It counts as held once the alert ends.\n");
}
