#include "approve/signature.h"

#include "approve/approver.h"
#include "base/sshsig.h"
#include "ledger/node.h"
#include "record/proposal.h"
#include "json/field.h"

/* How far the signer's clock may run ahead of ours. */
#define CLOCK_SLACK (2 * MINUTE)

int64_t signature_life(const struct config *config) {
    return config_duration(config_find(config, "approve", ""), "life", SIGNATURE_LIFE);
}

/* A value that held a line break could make one statement read as another. */
static bool add_line(struct buffer *statement, const char *name, const char *value,
                     struct error *error) {
    buffer_printf(statement, "%s %s\n", name, value);
    return (*value != '\0' && strlen(value) < ID_SIZE && strpbrk(value, "\r\n") == NULL) ||
           fail(error, EX_NOPERM, "the statement's \"%s\" is missing, too long or not one line",
                name);
}

/* The digest is worked out again from the steps, so the statement is never taken on trust. */
bool signature_state(json_t *approval, const json_t *proposal, struct error *error) {
    AUTO_BUFFER statement = {0};
    buffer_add_text(&statement, "hookline approval 1\n");
    const bool sound = add_line(&statement, "proposal", field_text(proposal, "id"), error) &&
                       add_line(&statement, "digest", proposal_digest(proposal).text, error) &&
                       add_line(&statement, "expires", field_text(approval, "expires"), error) &&
                       add_line(&statement, "nonce", field_text(approval, "nonce"), error) &&
                       (!field_is(approval, "proof", "press") ||
                        (add_line(&statement, "pressed by", field_text(approval, "via"), error) &&
                         add_line(&statement, "approver", field_text(approval, "actor"), error)));
    field_set_text(approval, "statement", statement.data);
    return sound;
}

bool signature_make(json_t *approval, const json_t *proposal, const char *key, int64_t life,
                    struct error *error) {
    AUTO_BUFFER signature = {0};
    field_set_text(approval, "nonce", sshsig_nonce().text);
    field_set_text(approval, "expires", time_format(clock_now() + life).text);
    field_set_text(approval, "proof", "key");
    if (!signature_state(approval, proposal, error) ||
        !sshsig_sign(key, SIGNATURE_NAMESPACE, field_text(approval, "statement"), &signature,
                     error))
        return false;
    field_set_text(approval, "signature", buffer_text(&signature));
    return true;
}

/* Whose presses count is configuration, which will not be there to ask years from now. */
static json_t *list_approvers(const struct config *config) {
    json_t *approvers = json_object();
    config_foreach (approver, config, "approver") {
        AUTO_LIST actors = {0};
        config_list(approver, "actor", &actors);
        json_object_set_new(approvers, approver->name, tree_from_list(&actors));
    }
    return approvers;
}

bool signature_countersign(json_t *approval, const json_t *proposal, const json_t *press,
                           const struct config *config, struct error *error) {
    AUTO_NODE_KEY key = {0};
    int64_t pressed_at = 0;
    time_parse(field_text(press, "at"), &pressed_at);
    field_set_text(approval, "nonce", field_text(press, "id"));
    field_set_text(approval, "expires", time_format(pressed_at + signature_life(config)).text);
    field_set_text(approval, "proof", "press");
    if (!node_key_load(&key, config->state, error) || !signature_state(approval, proposal, error))
        return false;
    AUTO_FREE char *signature =
        node_key_sign(&key, COUNTERSIGNATURE_NAMESPACE, field_text(approval, "statement"));
    AUTO_FREE char *fingerprint = node_key_fingerprint(&key);
    field_set_text(approval, "countersignature", signature);
    field_set_text(approval, "node_key", fingerprint);
    json_object_set_new(approval, "approvers", list_approvers(config));
    return true;
}

bool signature_check_time(const json_t *approval, const struct config *config,
                          struct error *error) {
    const int64_t life = signature_life(config);
    int64_t expires;
    if (!time_parse(field_text(approval, "expires"), &expires))
        return fail(error, EX_NOPERM, "the approval has no expiry");
    if (clock_now() > expires && field_is(approval, "proof", "press"))
        return fail(error, EX_NOPERM,
                    "the press waited too long to count; sign the proposal with a key");
    if (clock_now() > expires)
        return fail(error, EX_NOPERM, "the signature has expired: it ran out at %s, and it is %s",
                    time_format(expires).text, time_format(clock_now()).text);
    return expires - clock_now() - CLOCK_SLACK <= life ||
           fail(error, EX_NOPERM,
                "the approval is dated too far ahead: it is %s, one may last %s, and this runs "
                "until %s",
                time_format(clock_now()).text, duration_format(life).text,
                time_format(expires).text);
}

bool signature_check_key(json_t *approval, const json_t *proposal, const struct config *config,
                         struct error *error) {
    const char *signers = config_text(config_find(config, "approve", ""), "signers", NULL);
    AUTO_SIGNER signer = {0};
    if (signers == NULL)
        return fail(error, EX_NOPERM, "nobody may sign: \"signers\" is not set in [approve]");
    field_set_text(approval, "proof", "key");
    if (!signature_state(approval, proposal, error) ||
        !sshsig_verify(signers, SIGNATURE_NAMESPACE, field_text(approval, "statement"),
                       field_text(approval, "signature"), &signer, error))
        return false;
    field_set_text(approval, "actor", signer.principal);
    field_set_text(approval, "key", signer.key);
    field_set_text(approval, "signers", signer.roster);
    return true;
}

bool signature_check_node(json_t *approval, const json_t *proposal, const char *public_key,
                          struct error *error) {
    return signature_state(approval, proposal, error) &&
           (sshsig_verify_key(public_key, COUNTERSIGNATURE_NAMESPACE,
                              field_text(approval, "statement"),
                              field_text(approval, "countersignature"), error) ||
            fail_within(error, "the countersignature is not the node's"));
}

static bool check_own_press(json_t *approval, const json_t *proposal, const struct config *config,
                            struct error *error) {
    AUTO_NODE_KEY key = {0};
    if (!approver_check_press(config, proposal, field_text(approval, "via"), error) ||
        !node_key_load(&key, config->state, error) || !signature_state(approval, proposal, error))
        return false;
    AUTO_FREE char *expected =
        node_key_sign(&key, COUNTERSIGNATURE_NAMESPACE, field_text(approval, "statement"));
    return field_is(approval, "countersignature", expected) ||
           fail(error, EX_NOPERM, "the countersignature is not this node's");
}

bool signature_check(json_t *approval, const json_t *proposal, const struct config *config,
                     struct error *error) {
    return signature_check_time(approval, config, error) &&
           (field_is(approval, "proof", "press") ? check_own_press : signature_check_key)(
               approval, proposal, config, error);
}
