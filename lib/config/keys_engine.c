/* The keys of an engine; see hookline-engines(7). */
#include "config/keys.h"

#include "base/text.h"

const struct key_spec engine_keys[] = {
    {.name = "type", .type = VALUE_CHOICE, .choices = "exec"},
    {.name = "agent", .type = VALUE_CHOICE, .choices = "claude codex"},
    {.name = "run", .type = VALUE_COMMAND},
    {.name = "model", .type = VALUE_TEXT},
    {.name = "read", .type = VALUE_PATHS, .repeats = true},
    {.name = "env", .type = VALUE_TEXT, .repeats = true},
    {0},
};

static bool check_model(const struct config_section *section, const char *agent,
                        struct error *error) {
    const char *name = config_text(
        section, "model", config_text(config_find(section->config, "probe", ""), "model", ""));
    const struct config_section *model = config_find(section->config, "model", name);
    const char *api = text_is(agent, "claude")  ? "anthropic"
                      : text_is(agent, "codex") ? "openai-responses"
                                                : NULL;
    if (model == NULL)
        error_set(error, EX_CONFIG, "[engine %s] needs \"model\", naming a [model] section",
                  section->name);
    else if (api != NULL && !text_is(config_text(model, "api", "anthropic"), api))
        error_set(error, EX_CONFIG, "%s needs a model whose api is %s, and [model %s] is not one",
                  agent, api, name);
    else
        return true;
    return config_blame(section, "model", error);
}

static bool check_engine(const struct config_section *section, struct error *error) {
    const char *agent = config_text(section, "agent", section->name);
    if (!text_among(agent, "claude codex") && config_text(section, "run", NULL) == NULL) {
        error_set(error, EX_CONFIG,
                  "[engine %s] needs \"run\", or \"agent\" with one of: claude codex",
                  section->name);
        return config_blame(section, "run", error);
    }
    config_foreach_value (entry, section, "env") {
        if (*entry->value == '=' || strchr(entry->value, '=') == NULL)
            return fail(error, EX_CONFIG, "%s:%d: env: write NAME=value, one to a line",
                        section->config->path, entry->line);
    }
    return check_model(section, agent, error);
}

bool config_check_engine(const struct config *config, struct error *error) {
    const struct config_section *probe = config_find(config, "probe", "");
    const char *chosen = config_text(probe, "engine", NULL);
    if (chosen != NULL && config_find(config, "engine", chosen) == NULL) {
        if (text_is(chosen, "replay"))
            error_set(error, EX_CONFIG, "engine: a rehearsal is started by \"hook-probe replay\"");
        else
            error_set(error, EX_CONFIG, "engine: there is no [engine %s]", chosen);
        return config_blame(probe, "engine", error);
    }
    if (chosen != NULL && config_flag(probe, "team", false)) {
        error_set(error, EX_CONFIG,
                  "an engine works alone, with no reviewer; choose it or the team");
        return config_blame(probe, "engine", error);
    }
    config_foreach (section, config, "engine") {
        if (!check_engine(section, error))
            return false;
    }
    return true;
}
