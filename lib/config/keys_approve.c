/* The keys of fixes and of those who approve them; see hook-approve(1). */
#include "config/keys.h"

#include "base/text.h"

const struct key_spec fix_keys[] = {
    {.name = "allow", .type = VALUE_COMMAND, .repeats = true, .required = true},
    {.name = "demand", .type = VALUE_LIST, .choices = "key two-people", .repeats = true},
    {.name = "host", .type = VALUE_LIST, .repeats = true},
    {.name = "timeout", .type = VALUE_DURATION},
    {.name = "user", .type = VALUE_TEXT},
    {0},
};

const struct key_spec approve_keys[] = {
    {.name = "executor", .type = VALUE_COMMAND}, {.name = "life", .type = VALUE_DURATION},
    {.name = "quiet", .type = VALUE_DURATION},   {.name = "signers", .type = VALUE_PATH},
    {.name = "wait", .type = VALUE_DURATION},    {0},
};

const struct key_spec approver_keys[] = {
    {.name = "actor", .type = VALUE_LIST, .repeats = true},
    {.name = "signer", .type = VALUE_LIST, .repeats = true},
    {0},
};

static bool check_actor(const char *actor, struct error *error) {
    const char *colon = strchr(actor, ':');
    if (text_starts(actor, "link:"))
        return fail(error, EX_CONFIG, "actor: anyone may hold a link, so %s cannot approve", actor);
    return (colon != NULL && colon != actor && colon[1] != '\0' && colon[1] != '@') ||
           fail(error, EX_CONFIG,
                "actor: \"%s\" is not a platform and its id for a person, like slack:U024BE7LH",
                actor);
}

/* Otherwise one person could count as two. */
static bool check_claims(const struct config *config, const char *key, struct error *error) {
    AUTO_LIST claimed = {0};
    config_foreach (approver, config, "approver") {
        AUTO_LIST own = {0};
        config_list(approver, key, &own);
        for (size_t i = 0; i < own.count; i++) {
            if (list_has(&claimed, own.items[i]))
                error_set(error, EX_CONFIG, "%s: %s is listed by another [approver] too", key,
                          own.items[i]);
            else if (!text_is(key, "actor") || check_actor(own.items[i], error))
                continue;
            return config_blame(approver, key, error);
        }
        config_list(approver, key, &claimed);
    }
    return true;
}

bool config_check_approve(const struct config *config, struct error *error) {
    const struct config_section *approve = config_find(config, "approve", "");
    if (config_duration(approve, "life", 1) == 0) {
        error_set(error, EX_CONFIG, "life: an approval must last for some time");
        return config_blame(approve, "life", error);
    }
    return check_claims(config, "actor", error) && check_claims(config, "signer", error);
}
