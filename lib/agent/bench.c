#include "agent/bench.h"

#include "json/field.h"

const struct config_section *agent_model(const struct config *config) {
    return config_find(config, "model", config_text(config_find(config, "probe", ""), "model", ""));
}

static void load_roles(struct bench *bench) {
    struct inquiry *inquiry = bench->inquiry;
    AUTO_LIST faults = {0};
    roles_load(&bench->roles, inquiry->config, &faults);
    for (size_t i = 0; i < faults.count; i++) {
        complain("%s", faults.items[i]);
        tree_append(inquiry->unknown, "What a broken role would have added: %s", faults.items[i]);
    }
    for (size_t i = 0; i < bench->roles.count; i++) {
        if (bench->roles.items[i].model != NULL)
            redactor_learn(&inquiry->redactor, inquiry->config, bench->roles.items[i].model);
    }
}

bool bench_open(struct bench *bench, struct inquiry *inquiry, const struct assignment *assignment) {
    struct error fault;
    *bench = (struct bench){.inquiry = inquiry,
                            .assignment = assignment,
                            .limits = limits_for(inquiry->config, inquiry->event)};
    if (!policy_load(&bench->policy, inquiry->config, &fault)) {
        inquiry_settle(inquiry, "refused",
                       "The model was not asked, since the guard's policy is broken: %s.",
                       fault.message);
        return false;
    }
    field_set_text(json_object_get(inquiry->details, "digests"), "policy",
                   policy_digest(bench->policy));
    if (assignment->request == NULL) /* A signed plan is carried out by one agent alone. */
        load_roles(bench);
    bench->mcp = mcp_open(inquiry);
    return true;
}

void bench_release(struct bench *bench) {
    policy_release(&bench->policy);
    mcp_close(&bench->mcp);
    roles_release(&bench->roles);
}

void bench_note_role(const struct bench *bench, const struct role *role, const char *memory) {
    json_t *roles = json_object_get(json_object_get(bench->inquiry->details, "digests"), "roles");
    AUTO_FREE char *memory_name = xformat("%s.memory", role->name);
    field_set_text(roles, role->name, role->digest.text);
    if (memory != NULL)
        field_set_text(roles, memory_name, memory);
}
