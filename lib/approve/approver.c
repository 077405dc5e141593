#include "approve/approver.h"

#include "approve/allow.h"
#include "base/text.h"
#include "press/press.h"

static const char *find_listing(const struct config *config, const char *key, const char *word) {
    config_foreach (approver, config, "approver") {
        AUTO_LIST words = {0};
        config_list(approver, key, &words);
        if (list_has(&words, word))
            return approver->name;
    }
    return NULL;
}

const char *approver_of_actor(const struct config *config, const char *actor) {
    return text_starts(actor, LINK_ACTOR) ? NULL : find_listing(config, "actor", actor);
}

const char *approver_of_signer(const struct config *config, const char *principal) {
    const char *listing = find_listing(config, "signer", principal);
    const struct config_section *namesake = config_find(config, "approver", principal);
    return listing == NULL && namesake != NULL ? namesake->name : listing;
}

bool approver_check_press(const struct config *config, const json_t *proposal, const char *actor,
                          struct error *error) {
    const char *strict = allow_demander(config, proposal, DEMAND_KEY);
    if (config->fault != NULL) /* The section that was left out may be the one that demands more. */
        return fail(error, EX_NOPERM, "the configuration is broken, so no press can approve");
    if (approver_of_actor(config, actor) == NULL)
        return fail(error, EX_NOPERM, "%s may not approve: no [approver] lists that actor", actor);
    return strict == NULL ||
           fail(error, EX_NOPERM,
                "[fix %s] demands a key; sign with: hook-approve approve --key KEY %s", strict,
                field_text(proposal, "id"));
}
