#include "agent/part.h"

#include "agent/lessons.h"
#include "learn/learn.h"
#include "json/field.h"

bool part_begin(struct dialogue *dialogue, const char *contract, const char *opening,
                const char *task, struct error *error) {
    const struct role *role = dialogue->role;
    struct inquiry *inquiry = dialogue->bench->inquiry;
    AUTO_FREE char *instructions = redact(&inquiry->redactor, role->instructions, SIZE_MAX / 2);
    AUTO_BUFFER system = {0};
    json_auto_t *digests = json_object();
    buffer_printf(&system, "Your role is %s, in the investigation of a production alert.\n\n%s\n\n",
                  role->name, instructions);
    brief_add_ground_rules(&system);
    buffer_printf(&system, "\n# Your answer\n\n%s", contract);
    learn_add_notes(inquiry, role->name, role->memory_limit, &system, digests);
    if (role_has_tool(role, "runbook"))
        brief_add_runbooks(&system, inquiry, dialogue->bench->assignment);
    bench_note_role(dialogue->bench, role, json_string_value(json_object_get(digests, "memory")));
    if (!dialogue_start(dialogue, error) ||
        !dialogue_open(dialogue, system.data, json_object(), error))
        return false;
    lessons_say_with(dialogue, opening, task);
    return true;
}

const char *part_failure(const struct dialogue *dialogue) {
    return dialogue->settled ? dialogue->why : "the investigation was stopped";
}

void part_file(const struct dialogue *dialogue, const json_t *findings) {
    static const char *const lists[] = {"observed", "inferred", "unknown"};
    struct inquiry *inquiry = dialogue->bench->inquiry;
    const bool answered = dialogue->answer != NULL;
    AUTO_FREE char *failure =
        answered ? NULL : xformat("It gave no answer, since %s.", part_failure(dialogue));
    json_t *part = json_pack("{s:s, s:s, s:o, s:o}", "role", dialogue->role->name, "outcome",
                             answered ? "done" : "failed", "conclusion",
                             tree_string(answered ? field_text(findings, "conclusion") : failure),
                             "model", tree_string(dialogue->asker.model.name));
    for (size_t i = 0; i < COUNT(lists); i++) {
        json_t *list = answered ? json_object_get(findings, lists[i]) : NULL;
        json_object_set_new(part, lists[i], list != NULL ? json_copy(list) : json_array());
    }
    json_array_append_new(inquiry->parts, part);
}

bool part_end(struct dialogue *dialogue, const json_t *findings, struct error *error) {
    struct inquiry *inquiry = dialogue->bench->inquiry;
    part_file(dialogue, findings);
    return learn_take_suggestions(inquiry, dialogue->role->name,
                                  json_object_get(dialogue->answer, "remember"), error) &&
           ledger_commit(inquiry->ledger, error);
}
