#include "approve/signature.h"

#include "approve/approver.h"
#include "base/sshsig.h"
#include "base/text.h"
#include "ledger/node.h"
#include "record/proposal.h"
#include "json/field.h"

/* The digest is worked out again from the steps, so the statement is never taken on trust. */
static char *statement_for(const json_t *approval, const json_t *proposal) {
    return xformat("hookline approval 1\nproposal %s\ndigest %s\nexpires %s\nnonce %s\n",
                   field_text(proposal, "id"), proposal_digest(proposal).text,
                   field_text(approval, "expires"), field_text(approval, "nonce"));
}

static char *press_statement_for(const json_t *approval, const json_t *proposal) {
    AUTO_FREE char *common = statement_for(approval, proposal);
    return xformat("%spressed by %s\napprover %s\n", common, field_text(approval, "via"),
                   field_text(approval, "actor"));
}

bool signature_make(json_t *approval, const json_t *proposal, const char *key,
                    struct error *error) {
    field_set_text(approval, "nonce", sshsig_nonce().text);
    field_set_text(approval, "expires", time_format(clock_now() + SIGNATURE_LIFE).text);
    AUTO_FREE char *statement = statement_for(approval, proposal);

    AUTO_BUFFER signature = {0};
    if (!sshsig_sign(key, SIGNATURE_NAMESPACE, statement, &signature, error))
        return false;
    field_set_text(approval, "proof", "key");
    field_set_text(approval, "statement", statement);
    field_set_text(approval, "signature", buffer_text(&signature));
    return true;
}

bool signature_countersign(json_t *approval, const json_t *proposal, const json_t *press,
                           const char *state_folder, struct error *error) {
    AUTO_NODE_KEY key = {0};
    int64_t pressed_at = 0;
    if (!node_key_load(&key, state_folder, error))
        return false;
    time_parse(field_text(press, "at"), &pressed_at);
    field_set_text(approval, "nonce", field_text(press, "id"));
    field_set_text(approval, "expires", time_format(pressed_at + SIGNATURE_LIFE).text);
    AUTO_FREE char *statement = press_statement_for(approval, proposal);
    AUTO_FREE char *signature = node_key_sign(&key, COUNTERSIGNATURE_NAMESPACE, statement);
    AUTO_FREE char *fingerprint = node_key_fingerprint(&key);
    field_set_text(approval, "proof", "press");
    field_set_text(approval, "statement", statement);
    field_set_text(approval, "countersignature", signature);
    field_set_text(approval, "node_key", fingerprint);
    return true;
}

static bool check_countersignature(const json_t *approval, const json_t *proposal,
                                   const struct config *config, struct error *error) {
    AUTO_NODE_KEY key = {0};
    if (!approver_check_press(config, proposal, field_text(approval, "via"), error) ||
        !node_key_load(&key, config->state, error))
        return false;
    AUTO_FREE char *statement = press_statement_for(approval, proposal);
    AUTO_FREE char *expected = node_key_sign(&key, COUNTERSIGNATURE_NAMESPACE, statement);
    return field_is(approval, "countersignature", expected) ||
           fail(error, EX_NOPERM, "the countersignature is not this node's");
}

bool signature_check(json_t *approval, const json_t *proposal, const struct config *config,
                     struct error *error) {
    const char *signers = config_text(config_find(config, "approve", ""), "signers", "");
    const bool by_press = field_is(approval, "proof", "press");
    int64_t expires;
    if (!time_parse(field_text(approval, "expires"), &expires) || clock_now() > expires)
        return fail(error, EX_NOPERM, "%s",
                    by_press ? "the press waited too long to count; sign the proposal with a key"
                             : "the signature has expired");
    if (by_press)
        return check_countersignature(approval, proposal, config, error);

    AUTO_FREE char *statement = statement_for(approval, proposal);
    AUTO_SIGNER signer = {0};
    if (!sshsig_verify(signers, SIGNATURE_NAMESPACE, statement, field_text(approval, "signature"),
                       &signer, error))
        return false;
    field_set_text(approval, "actor", signer.principal);
    field_set_text(approval, "key", signer.key);
    return true;
}
