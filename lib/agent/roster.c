#include "agent/roster.h"

#include "agent/bench.h"
#include "base/text.h"
#include "record/crew.h"
#include "json/field.h"

#include <stdio.h>

enum { TEXT_WIDTH = 92 };

static json_t *describe(const struct config *config, const struct role *role) {
    const struct config_section *model = role->model != NULL ? role->model : agent_model(config);
    const bool of_team = role_is_of_team(role);
    return json_pack("{s:s, s:o, s:s, s:o, s:I, s:o, s:o, s:s}", "role", role->name, "description",
                     tree_string(role->description), "serves",
                     !of_team                      ? "when delegated to"
                     : limits_are_for_team(config) ? "in the team"
                                                   : "in the team, which is off",
                     "model", tree_string(model != NULL ? model->name : NULL), "turns",
                     (json_int_t)(role->turns > 0 ? role->turns : limits_of(config).turns), "tools",
                     role->picks_tools ? tree_from_list(&role->tools) : json_null(), "path",
                     tree_string(role->path), "digest", role->digest.text);
}

static void print_text(const struct role *role, const json_t *described) {
    AUTO_BUFFER out = {0};
    AUTO_FREE char *tools = list_join(&role->tools, ", ");
    AUTO_FREE char *terms = xformat(
        "model %s; %lld turns; tools: %s\n%s",
        *field_text(described, "model") != '\0' ? field_text(described, "model") : "not set",
        (long long)field_integer(described, "turns"),
        !role->picks_tools ? "all"
        : *tools != '\0'   ? tools
                           : "none",
        role->path);
    buffer_printf(&out, "%s, %s\n", role->name, field_text(described, "serves"));
    text_add_wrapped(&out, "  ", role->description, TEXT_WIDTH);
    text_add_indented(&out, "  ", terms);
    fputs(out.data, stdout);
}

bool roster_print(const struct config *config, bool as_text, struct error *error) {
    AUTO_ROLES roles = {0};
    AUTO_LIST faults = {0};
    roles_load(&roles, config, &faults);
    for (size_t i = 0; i < roles.count; i++) {
        json_auto_t *described = describe(config, &roles.items[i]);
        if (as_text)
            print_text(&roles.items[i], described);
        else
            crew_print(described);
    }
    fflush(stdout);
    for (size_t i = 0; i < faults.count; i++)
        complain("%s", faults.items[i]);
    return faults.count == 0 || fail(error, EX_CONFIG, "%s", "");
}
