/* The keys of the investigator; see hook-probe(1) and hookline-sandbox(7). */
#include "config/keys.h"

#include "base/text.h"
#include "config/checks.h"

#define SHIPPED_CHECKS "kubernetes sudo docker"
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

const struct key_spec probe_keys[] = {
    {.name = "model", .type = VALUE_TEXT},
    {.name = "levels", .type = VALUE_LIST, .choices = "critical high medium low info none"},
    {.name = "read", .type = VALUE_PATHS, .repeats = true},
    {.name = "hide", .type = VALUE_PATHS, .repeats = true},
    {.name = "user", .type = VALUE_TEXT},
    {.name = "groups", .type = VALUE_LIST, .repeats = true},
    {.name = "env", .type = VALUE_TEXT, .repeats = true},
    {.name = "connect", .type = VALUE_LIST, .repeats = true},
    {.name = "socket", .type = VALUE_PATHS, .repeats = true},
    {.name = "dns", .type = VALUE_FLAG},
    {.name = "netlink", .type = VALUE_FLAG},
    {.name = "posture", .type = VALUE_CHOICE, .choices = "read-only danger-only"},
    {.name = "engine", .type = VALUE_TEXT},
    {.name = "command-timeout", .type = VALUE_DURATION},
    {.name = "team", .type = VALUE_FLAG},
    {.name = "rounds", .type = VALUE_NUMBER},
    {.name = "turns", .type = VALUE_NUMBER},
    {.name = "deadline", .type = VALUE_DURATION},
    {.name = "usd", .type = VALUE_AMOUNT},
    {.name = "output-limit", .type = VALUE_NUMBER},
    {.name = "max-tokens", .type = VALUE_NUMBER},
    {.name = "parallel", .type = VALUE_NUMBER},
    {.name = "case-by", .type = VALUE_LIST},
    {.name = "case-window", .type = VALUE_DURATION},
    {0},
};

const struct key_spec posture_keys[] = {
    {.name = "check", .type = VALUE_CHOICE, .choices = SHIPPED_CHECKS},
    {.name = "namespaces", .type = VALUE_LIST, .repeats = true},
    {.name = "allow", .type = VALUE_TEXT, .repeats = true},
    {.name = "socket", .type = VALUE_PATHS, .repeats = true},
    {.name = "run", .type = VALUE_COMMAND},
    {.name = "expect", .type = VALUE_CHOICE, .choices = "failure success"},
    {.name = "advice", .type = VALUE_TEXT},
    {0},
};

static bool check_variable(const char *text, struct error *error) {
    AUTO_FREE char *name = xstrndup(text, strcspn(text, "="));
    if (*name == '\0' || name[strspn(name, NAME_CHARACTERS)] != '\0')
        return fail(error, EX_CONFIG, "write NAME or NAME=value, one to a line");
    return !text_among(name, "HOME TMPDIR") ||
           fail(error, EX_CONFIG, "%s is always the scratch folder", name);
}

static bool check_sandbox(const struct config_section *probe, struct error *error) {
    config_foreach_value (entry, probe, "env") {
        if (!check_variable(entry->value, error))
            return fail_within(error, "%s:%d: env", probe->config->path, entry->line);
    }
    return config_check_endpoints(probe, error);
}

static bool check_posture(const struct config_section *section, struct error *error) {
    static const struct {
        const char *key;
        const char *check;
    } owners[] = {{"namespaces", "kubernetes"},
                  {"allow", "sudo"},
                  {"socket", "docker"},
                  {"expect", "run"},
                  {"advice", "run"}};
    const bool runs = config_text(section, "run", NULL) != NULL;
    const char *check = runs ? "run" : config_text(section, "check", section->name);
    if (runs ? config_text(section, "check", NULL) != NULL : !text_among(check, SHIPPED_CHECKS)) {
        error_set(error, EX_CONFIG,
                  "[posture %s] needs either \"run\", or \"check\" with one of: %s", section->name,
                  SHIPPED_CHECKS);
        return config_blame(section, "check", error);
    }
    for (size_t i = 0; i < COUNT(owners); i++) {
        if (config_text(section, owners[i].key, NULL) != NULL && !text_is(check, owners[i].check)) {
            error_set(error, EX_CONFIG, "\"%s\" goes only with %s", owners[i].key, owners[i].check);
            return config_blame(section, owners[i].key, error);
        }
    }
    return true;
}

bool config_check_probe(const struct config *config, struct error *error) {
    static const char *const positive[] = {"turns", "deadline", "output-limit", "max-tokens",
                                           "parallel"};
    const struct config_section *probe = config_find(config, "probe", "");
    for (size_t i = 0; i < COUNT(positive); i++) {
        if (!config_check_positive(probe, positive[i], error))
            return false;
    }
    if (config_flag(probe, "team", false) && config_text(probe, "model", NULL) == NULL) {
        error_set(error, EX_CONFIG, "a team needs \"model\"");
        return config_blame(probe, "team", error);
    }
    config_foreach (section, config, "posture") {
        if (!check_posture(section, error))
            return false;
    }
    return check_sandbox(probe, error);
}
