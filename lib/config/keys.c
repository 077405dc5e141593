#include "config/keys.h"

static const struct key_spec top_keys[] = {
    {.name = "state", .type = VALUE_PATH},
    {0},
};

const struct section_spec config_sections[] = {
    {.type = "", .keys = top_keys},
    {.type = "source", .named = true, .keys = source_keys},
    {.type = "recv", .keys = recv_keys},
    {.type = "board", .keys = board_keys, .dispensable = true},
    {.type = "dialect", .named = true, .keys = dialect_keys, .dispensable = true},
    {.type = "linter", .named = true, .keys = linter_keys, .dispensable = true},
    {.type = "model", .named = true, .keys = model_keys},
    {.type = "budget", .keys = budget_keys},
    {.type = "judge", .keys = judge_keys, .dispensable = true},
    {.type = "review", .keys = review_keys, .dispensable = true},
    {.type = "silence", .named = true, .keys = silence_keys, .dispensable = true},
    {.type = "inhibit", .named = true, .keys = inhibit_keys, .dispensable = true},
    {.type = "heartbeat", .named = true, .keys = heartbeat_keys, .dispensable = true},
    {.type = "probe", .keys = probe_keys, .dispensable = true},
    {.type = "posture", .named = true, .keys = posture_keys},
    {.type = "host", .named = true, .keys = host_keys},
    {.type = "memory", .keys = memory_keys, .dispensable = true},
    {.type = "lessons", .keys = lessons_keys, .dispensable = true},
    {.type = "mcp", .named = true, .keys = mcp_keys, .dispensable = true},
    {.type = "engine", .named = true, .keys = engine_keys},
    {.type = "work", .keys = work_keys},
    {.type = "approver", .named = true, .keys = approver_keys, .dispensable = true},
    {.type = "fix", .named = true, .keys = fix_keys, .dispensable = true},
    {.type = "approve", .keys = approve_keys, .dispensable = true},
    {.type = "notify", .keys = notify_keys, .dispensable = true},
    {.type = "channel", .named = true, .keys = channel_keys},
    {.type = "route", .named = true, .keys = route_keys, .dispensable = true},
    {.type = "guard", .keys = guard_keys, .dispensable = true},
    {.type = "rule", .named = true, .keys = guard_rule_keys, .dispensable = true},
    {0},
};

bool config_check_references(const struct config *config, struct error *error) {
    static bool (*const checks[])(const struct config *, struct error *) = {
        config_check_channels, config_check_notify, config_check_sources, config_check_dialects,
        config_check_judge,    config_check_probe,  config_check_approve, config_check_host,
        config_check_memory,   config_check_mcp,    config_check_engine,  config_check_work,
        config_check_guard,
    };
    for (size_t i = 0; i < COUNT(checks); i++) {
        if (!checks[i](config, error))
            return false;
    }
    return true;
}
