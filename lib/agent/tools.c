#include "agent/tools.h"

#include "agent/brief.h"
#include "agent/builtin.h"
#include "approve/freeze.h"
#include "base/text.h"
#include "json/field.h"

/* A second look is how a trend is measured; a third of the same is a loop. */
enum { MOST_ALIKE = 2, NAME_LIMIT = 64 };

json_t *tools_offered(const struct toolbox *toolbox) {
    json_t *offered = json_array();
    builtin_add_tools(toolbox, offered);
    mcp_add_tools(toolbox->mcp, offered);
    for (size_t i = json_array_size(offered); i > 0; i--) {
        const char *name = field_text(json_array_get(offered, i - 1), "name");
        if (!role_has_tool(toolbox->role, name) ||
            (text_is(name, DELEGATE_TOOL) && toolbox->delegated == NULL))
            json_array_remove(offered, i - 1);
    }
    return offered;
}

static bool is_offered(const struct toolbox *toolbox, const char *name) {
    json_auto_t *offered = tools_offered(toolbox);
    for (size_t i = 0; i < json_array_size(offered); i++) {
        if (field_is(json_array_get(offered, i), "name", name))
            return true;
    }
    return false;
}

/* A member that the tool does not take had no part in the result, and is often a model's remark. */
static json_t *input_used(const char *name, const json_t *input) {
    const struct tool *tool = builtin_find(name);
    if (tool == NULL || !json_is_object(input))
        return json_incref((json_t *)input);
    json_t *used = json_object();
    for (size_t i = 0; i < COUNT(tool->parameters) && tool->parameters[i].name != NULL; i++)
        field_copy(used, input, tool->parameters[i].name);
    return used;
}

/* NULL, with the use refused, if there is no such tool or its input is unfit. */
static const struct tool *find_tool(const char *name, struct use *use) {
    const struct tool *tool = builtin_find(name);
    if (tool == NULL)
        tool = &tool_of_server;
    if (!is_offered(use->toolbox, name)) {
        buffer_add_text(&use->refusal, "there is no such tool; use one of those offered");
        return NULL;
    }
    if (!json_is_object(use->input)) {
        buffer_add_text(&use->refusal, "the input was not a JSON object");
        return NULL;
    }
    for (size_t i = 0; i < COUNT(tool->parameters); i++) {
        const struct parameter *parameter = &tool->parameters[i];
        if (parameter->required && *field_text(use->input, parameter->name) == '\0') {
            buffer_printf(&use->refusal, "the input needs \"%s\", as a string", parameter->name);
            return NULL;
        }
    }
    return tool;
}

/* Counts this conversation's earlier calls that were the same, and gives the label of the latest.
 */
static int count_alike(const struct toolbox *toolbox, const json_t *members, const char **label) {
    json_auto_t *input =
        redact_tree(&toolbox->inquiry->redactor, json_object_get(members, "input"));
    const json_t *call;
    size_t i;
    int count = 0;
    json_array_foreach (toolbox->made, i, call) {
        if (!field_is(call, "what", field_text(members, "what")) ||
            !json_equal(json_object_get(call, "input"), input))
            continue;
        if (++count <= MOST_ALIKE)
            *label = field_text(call, "label");
    }
    return count;
}

static json_t *make_result(const struct inquiry *inquiry, const json_t *call, const char *id,
                           const char *alike) {
    const bool refused = json_is_true(json_object_get(call, "refused"));
    AUTO_FREE char *advice = venue_advice(inquiry->venue, field_text(call, "errors"));
    AUTO_BUFFER text = {0};
    brief_add_result(&text, inquiry->config, call);
    if (advice != NULL)
        buffer_printf(&text, "\n[The report will say this for you: %s]", advice);
    if (alike != NULL)
        buffer_printf(&text,
                      "\n[You already made this same call, as %s. Do not repeat it: try "
                      "something different, or give the report.]",
                      alike);
    return json_pack("{s:s, s:o, s:b}", "id", id, "text", tree_string(text.data), "failed",
                     refused);
}

/* Whatever the model goes on to say, the person who signed must hear what was left undone. */
static bool use_to_write(const struct tool *tool, struct use *use, const json_t *shown,
                         struct error *error) {
    struct inquiry *inquiry = use->toolbox->inquiry;
    struct error frozen;
    if (!inquiry_add_intent(inquiry, shown, error))
        return false;
    if (freeze_check(inquiry->ledger, &frozen))
        tool->use(use);
    else
        buffer_add_text(&use->refusal, frozen.message);
    if (use->refusal.length > 0) {
        AUTO_FREE char *sentence = xformat("A command was refused: %s.", use->refusal.data);
        inquiry_note_unknown(inquiry, sentence);
    }
    return true;
}

static bool carry_out(const struct tool *tool, struct use *use, const json_t *members,
                      struct error *error) {
    struct inquiry *inquiry = use->toolbox->inquiry;
    json_auto_t *shown = redact_tree(&inquiry->redactor, members);
    AUTO_FREE char *summary = call_summary(shown);
    inquiry_wait(inquiry, summary);
    if (builtin_may_write(use->toolbox, tool))
        return use_to_write(tool, use, shown, error);
    tool->use(use);
    return true;
}

bool tools_answer(struct toolbox *toolbox, const json_t *request, const char *refusal,
                  json_t *results, struct error *error) {
    struct inquiry *inquiry = toolbox->inquiry;
    AUTO(use_release)
    struct use use = {
        .toolbox = toolbox, .request = request, .input = json_object_get(request, "input")};
    AUTO_FREE char *name = xformat("%.*s", NAME_LIMIT, field_text(request, "name"));
    json_auto_t *members =
        json_pack("{s:o, s:o, s:s}", "what", tree_string(name), "input",
                  input_used(name, use.input), "request", field_text(request, "id"));
    const char *alike = NULL;
    if (toolbox->role != NULL)
        field_set_text(members, "role", toolbox->role->name);
    if (use_delegated(&use) != NULL) /* It has been paid for, however late it is now. */
        refusal = NULL;
    else if (count_alike(toolbox, members, &alike) >= MOST_ALIKE && refusal == NULL) {
        refusal = REFUSED_AS_REPEAT;
        toolbox->repeats++;
    }
    const struct tool *tool = refusal == NULL ? find_tool(name, &use) : NULL;
    if (tool != NULL && !carry_out(tool, &use, members, error))
        return false;
    if (refusal != NULL || use.refusal.length > 0) {
        field_set_text(members, "reason", refusal != NULL ? refusal : use.refusal.data);
        use.result.exit_status = EX_NOPERM;
    }
    if (!inquiry_add_call(inquiry, members, &use.result, error))
        return false;
    json_t *call = json_array_get(inquiry->calls, json_array_size(inquiry->calls) - 1);
    json_array_append(toolbox->made, call);
    json_array_append_new(results, make_result(inquiry, call, field_text(request, "id"), alike));
    return true;
}
