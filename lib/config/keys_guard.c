/* The policy for coding agents; see hookline-policy(5). */
#include "config/keys.h"

#include "config/checks.h"

#define POSTURE                                                                                    \
    { .name = "posture", .type = VALUE_CHOICE, .choices = "danger-only read-only" }
#define STAND_INS                                                                                  \
    { .name = "refuse-stand-ins", .type = VALUE_LIST, .choices = "read write search" }

const struct key_spec guard_keys[] = {
    POSTURE,
    STAND_INS,
    {.name = "permit",
     .type = VALUE_LIST,
     .choices = "remove system disk power git-discard force-push skip-hooks database "
                "infrastructure unseen-script",
     .repeats = true},
    {.name = "read-tools", .type = VALUE_LIST, .repeats = true},
    {.name = "no-rewrite", .type = VALUE_LIST, .choices = "claude codex gemini"},
    {.name = "rewrite-linters", .type = VALUE_FLAG},
    {.name = "recall-findings", .type = VALUE_NUMBER},
    {.name = "trust", .type = VALUE_PATHS, .repeats = true},
    {.name = "deadline", .type = VALUE_DURATION},
    {0},
};

/* A repository writes these too, so none may be of a type that reads a variable or a file. */
const struct key_spec guard_rule_keys[] = {
    {.name = "command", .type = VALUE_TEXT, .repeats = true},
    {.name = "tool", .type = VALUE_LIST, .repeats = true},
    {.name = "path", .type = VALUE_LIST, .repeats = true},
    {.name = "if-exists", .type = VALUE_TEXT},
    {.name = "deny", .type = VALUE_TEXT},
    {.name = "advise", .type = VALUE_TEXT},
    {.name = "rewrite", .type = VALUE_TEXT},
    {0},
};

static const struct key_spec tightening_keys[] = {POSTURE, STAND_INS, {0}};

const struct section_spec repository_sections[] = {
    {.type = "guard", .keys = tightening_keys},
    {.type = "rule", .named = true, .keys = guard_rule_keys},
    {0},
};

static int has(const struct config_section *rule, const char *key) {
    return *config_text(rule, key, "") != '\0';
}

static const char *fault_of(const struct config_section *rule) {
    if (has(rule, "deny") + has(rule, "advise") + has(rule, "rewrite") != 1)
        return "a rule needs exactly one of deny, advise and rewrite";
    if (has(rule, "command") == (has(rule, "tool") || has(rule, "path")))
        return "a rule needs either command, or tool or path";
    return has(rule, "rewrite") && !has(rule, "command") ? "only a command can be rewritten" : NULL;
}

bool config_check_guard(const struct config *config, struct error *error) {
    config_foreach (rule, config, "rule") {
        if (fault_of(rule) != NULL) {
            error_set(error, EX_CONFIG, "%s", fault_of(rule));
            return config_blame(rule, "rewrite", error);
        }
    }
    return config_check_positive(config_find(config, "guard", ""), "deadline", error);
}
