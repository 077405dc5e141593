/* The keys of a work node; see hookline-work(7). */
#include "config/keys.h"

#include "config/checks.h"
#include "config/work.h"

#include <string.h>

const struct key_spec work_keys[] = {
    {.name = "name", .type = VALUE_TEXT},
    {.name = "signers", .type = VALUE_PATH, .required = true},
    {.name = "longest-life", .type = VALUE_DURATION},
    {.name = "write", .type = VALUE_PATHS, .repeats = true},
    {.name = "credential", .type = VALUE_PATHS, .repeats = true},
    {.name = "env", .type = VALUE_TEXT, .repeats = true},
    {.name = "connect", .type = VALUE_LIST, .repeats = true},
    {.name = "socket", .type = VALUE_PATHS, .repeats = true},
    {0},
};

static bool check_openings(const struct config_section *work, struct error *error) {
    if (!config_check_endpoints(work, error))
        return false;
    config_foreach_value (entry, work, "env") {
        const size_t length = strcspn(entry->value, "= \t,");
        if (length == 0 || (entry->value[length] != '\0' && entry->value[length] != '='))
            return fail(error, EX_CONFIG, "%s:%d: env: write NAME or NAME=value, one to a line",
                        work->config->path, entry->line);
    }
    return true;
}

bool config_check_work(const struct config *config, struct error *error) {
    const struct config_section *work = config_find(config, "work", "");
    const struct config_section *probe = config_find(config, "probe", "");
    if (!config_is_work_node(config))
        return check_openings(work, error);
    if (work == NULL) {
        error_set(error, EX_CONFIG, "a danger-only node needs a [work] section with its signers");
        return config_blame(probe, "posture", error);
    }
    if (config_text(probe, "engine", NULL) != NULL || config_next(config, "mcp", NULL) != NULL) {
        error_set(error, EX_CONFIG,
                  "a danger-only node takes no engine and no [mcp] server, whose own calls the "
                  "guard could not judge");
        return config_blame(probe, "posture", error);
    }
    return check_openings(work, error);
}
