#include "agent/delegate.h"

#include "agent/findings.h"
#include "agent/part.h"
#include "base/clock.h"
#include "base/stop.h"
#include "model/prose.h"
#include "json/field.h"

#include <stdlib.h>

/* Of the investigator's own share; it needs the rest to weigh the answers and to report. */
#define DELEGATES_SHARE 0.7

enum { MOST_AT_ONCE = 5, TASK_LIMIT = 4000, DESCRIPTION_LIMIT = 1024 };

static const unsigned char contract[] = {
#include "agent/delegate.md.inc"
    0};

/* The delegates of one turn, and the request that each answers. */
struct party {
    struct dialogue *members;
    const json_t *requests[MOST_AT_ONCE];
    size_t count;
};

static void party_release(struct party *party) {
    for (size_t i = 0; i < party->count; i++)
        dialogue_release(&party->members[i]);
    free(party->members);
}

static char *opening_for(struct bench *bench, const char *task) {
    struct buffer out = {0};
    AUTO_FREE char *clean = redact(&bench->inquiry->redactor, task, TASK_LIMIT);
    brief_add_scene(&out, bench->inquiry, bench->assignment);
    buffer_add_text(&out, "\nThe investigator asks you to look into this:\n");
    prose_fence_text(&out, "question", clean);
    return buffer_detach(&out);
}

static void tell(struct dialogue *investigator, const json_t *request, const char *key,
                 const char *text, int64_t duration) {
    json_array_append_new(investigator->toolbox.delegated,
                          json_pack("{s:O, s:o, s:I}", "request", request, key, tree_string(text),
                                    "duration_ms", (json_int_t)duration));
}

static bool call_on(struct dialogue *investigator, const json_t *request, struct party *party,
                    struct error *error) {
    struct bench *bench = investigator->bench;
    const json_t *input = json_object_get(request, "input");
    const struct role *role = roles_find(&bench->roles, field_text(input, "role"));
    if (!field_is(request, "name", DELEGATE_TOOL) || *field_text(input, "task") == '\0')
        return true;
    if (role == NULL || role_is_of_team(role) || party->count == MOST_AT_ONCE) {
        tell(investigator, request, "refusal",
             party->count == MOST_AT_ONCE ? "five tasks at once is the most"
                                          : "there is no such role; your instructions list them",
             0);
        return true;
    }
    AUTO_FREE char *opening = opening_for(bench, field_text(input, "task"));
    struct dialogue *member = &party->members[party->count];
    party->requests[party->count++] = request;
    *member = (struct dialogue){.bench = bench,
                                .role = role,
                                .answer_key = "conclusion",
                                .share = investigator->share * DELEGATES_SHARE};
    return part_begin(member, (const char *)contract, opening, field_text(input, "task"), error);
}

/* With labels in place of ids, so that the investigator can cite what the role saw. */
static char *retell(const struct inquiry *inquiry, const json_t *findings) {
    json_auto_t *told = json_deep_copy(findings);
    json_t *observation;
    size_t i;
    json_array_foreach (json_object_get(told, "observed"), i, observation) {
        const json_t *call = findings_cited(inquiry, json_object_get(observation, "call"));
        field_set_text(observation, "call", field_text(call, "label"));
    }
    json_object_del(told, "unverified");
    return tree_text(told);
}

static bool hear_from(struct dialogue *investigator, struct dialogue *member, const json_t *request,
                      int64_t duration, struct error *error) {
    struct inquiry *inquiry = investigator->bench->inquiry;
    json_auto_t *findings = member->answer != NULL ? findings_check(inquiry, member->answer) : NULL;
    AUTO_FREE char *text =
        findings != NULL ? retell(inquiry, findings)
                         : xformat("The role gave no answer, since %s.", part_failure(member));
    tell(investigator, request, findings != NULL ? "output" : "errors", text, duration);
    return part_end(member, findings, error);
}

static bool delegate(struct dialogue *investigator, const json_t *requests, struct error *error) {
    AUTO(party_release)
    struct party party = {.members = xalloc(MOST_AT_ONCE, sizeof(struct dialogue))};
    const int64_t began_at = clock_elapsed();
    json_array_clear(investigator->toolbox.delegated);
    for (size_t i = 0; i < json_array_size(requests) && !stop_requested(); i++) {
        if (!call_on(investigator, json_array_get(requests, i), &party, error))
            return false;
    }
    if (!dialogues_run(party.members, party.count, error))
        return false;
    for (size_t i = 0; i < party.count; i++) {
        if (!hear_from(investigator, &party.members[i], party.requests[i],
                       clock_elapsed() - began_at, error))
            return false;
    }
    return true;
}

void delegate_allow(struct dialogue *investigator) {
    const struct roles *roles = &investigator->bench->roles;
    for (size_t i = 0; i < roles->count && investigator->before_tools == NULL; i++) {
        if (role_is_of_team(&roles->items[i]) || !role_has_tool(investigator->role, DELEGATE_TOOL))
            continue;
        investigator->before_tools = delegate;
        investigator->toolbox.delegated = json_array();
    }
}

void delegate_add_roles(struct buffer *system, const struct dialogue *investigator) {
    const struct bench *bench = investigator->bench;
    if (investigator->before_tools == NULL)
        return;
    buffer_add_text(system, "\n# Roles, to which the delegate tool gives a task\n\n");
    for (const struct role *role = bench->roles.items;
         role < bench->roles.items + bench->roles.count; role++) {
        if (role_is_of_team(role))
            continue;
        AUTO_FREE char *description =
            redact(&bench->inquiry->redactor, role->description, DESCRIPTION_LIMIT);
        buffer_printf(system, "- %s: %s\n", role->name, description);
        bench_note_role(bench, role, NULL);
    }
}
