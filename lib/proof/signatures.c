#include "proof/inspect.h"

#include "approve/signature.h"
#include "base/sshsig.h"
#include "base/text.h"
#include "plan/statement.h"
#include "record/proposal.h"

/* The record that names a signer is the node's word; the signature must bear it out. */
static bool check_person(const json_t *act, const char *own_signers, struct error *error) {
    const char *purpose = field_is(act, "kind", "plan") ? PLAN_NAMESPACE : SIGNATURE_NAMESPACE;
    const char *statement = field_text(act, "statement"), *signature = field_text(act, "signature");
    const char *roster = field_text(act, "signers");
    AUTO_SIGNER signer = {0};
    AUTO_SIGNER known = {0};
    int64_t at = 0;
    time_parse(field_text(act, "at"), &at);
    if (!(*roster != '\0'
              ? sshsig_verify_past(roster, at, purpose, statement, signature, &signer, error)
              : sshsig_verify_alone(purpose, statement, signature, &signer, error)))
        return fail_within(error, "by the signers of that day");
    if (!field_is(act, "key", signer.key) ||
        (*roster != '\0' && !field_is(act, "actor", signer.principal)))
        return fail(error, EX_NOPERM, "it names another signer than the one who signed");
    return own_signers == NULL ||
           sshsig_verify_past(own_signers, at, purpose, statement, signature, &known, error) ||
           fail_within(error, "by the signers that were given");
}

static bool check_press(const json_t *approval, const struct witnesses *witnesses,
                        struct error *error) {
    for (size_t i = 0; i < witnesses->key_count; i++) {
        AUTO_FREE char *fingerprint = node_key_fingerprint(&witnesses->keys[i]);
        AUTO_FREE char *line = node_public_line(witnesses->keys[i].public_half);
        if (field_is(approval, "node_key", fingerprint))
            return sshsig_verify_key(line, COUNTERSIGNATURE_NAMESPACE,
                                     field_text(approval, "statement"),
                                     field_text(approval, "countersignature"), error);
    }
    return fail(error, EX_NOPERM, "it is countersigned by another key, %s; give that with --key",
                field_text(approval, "node_key"));
}

/* What was signed must be these very steps, and must not have run out when it was taken. */
static bool check_statement(const struct exhibit *exhibit, const json_t *approval,
                            struct error *error) {
    const json_t *proposal = exhibit_act(exhibit, "proposal", field_text(approval, "proposal"));
    json_auto_t *restated = json_copy((json_t *)approval);
    if (proposal == NULL)
        return field_integer(exhibit->pruned, "proposal") > 0 ||
               fail(error, EX_NOPERM, "its proposal is missing");
    if (!signature_state(restated, proposal, error) ||
        !field_is(approval, "statement", field_text(restated, "statement")))
        return fail(error, EX_NOPERM, "what was signed is not its proposal's steps");
    return strcmp(field_text(approval, "at"), field_text(approval, "expires")) <= 0 ||
           fail(error, EX_NOPERM, "it had expired");
}

static bool has_same_steps(const json_t *execution, const json_t *proposal) {
    static const char *const compared[] = {"argv", "host"};
    const json_t *step;
    for (size_t i = 0; (step = proposal_step(execution, i)) != NULL; i++) {
        for (size_t j = 0; j < COUNT(compared); j++) {
            if (!json_equal(json_object_get(step, compared[j]),
                            json_object_get(proposal_step(proposal, i), compared[j])))
                return false;
        }
    }
    return true;
}

/* One that an executor refused before its first step has no approval, and needs none. */
static bool check_execution(const struct exhibit *exhibit, const json_t *execution,
                            struct error *error) {
    const char *id = field_text(execution, "proposal");
    const json_t *proposal = exhibit_act(exhibit, "proposal", id);
    const json_t *approval = exhibit_act(exhibit, "approval", field_text(execution, "approval"));
    if (text_among(field_text(proposal_step(execution, 0), "state"), "ran unknown") &&
        !(field_is(approval, "decision", "approved") && field_is(approval, "proposal", id)) &&
        (approval != NULL || field_integer(exhibit->pruned, "approval") == 0))
        return fail(error, EX_NOPERM, "this fix ran with no approval");
    return proposal == NULL || has_same_steps(execution, proposal) ||
           fail(error, EX_NOPERM, "what ran is not what was proposed");
}

static bool check_act(const struct exhibit *exhibit, const json_t *act,
                      const struct witnesses *witnesses, const char *own_signers,
                      struct error *error) {
    if (field_is(act, "kind", "execution"))
        return check_execution(exhibit, act, error);
    return !exhibit_is_signed(act) ||
           ((!field_is(act, "kind", "approval") || check_statement(exhibit, act, error)) &&
            (field_is(act, "proof", "press") ? check_press(act, witnesses, error)
                                             : check_person(act, own_signers, error))) ||
           fail_within(error, "its signature does not hold");
}

bool inspect_signatures(const struct exhibit *exhibit, const struct witnesses *witnesses,
                        const char *own_signers, struct teller *teller, json_t *confirmed,
                        struct error *error) {
    static const char *const shown[] = {"id", "at", "proposal", "actor", "proof", "key"};
    const char *id;
    json_t *act;
    json_object_foreach (exhibit->acts, id, act) {
        if (!check_act(exhibit, act, witnesses, own_signers, error)) {
            if (error->status != EX_NOPERM)
                return false;
            tell_fault(teller, field_integer(exhibit->positions, id), id, "%s", error->message);
        } else if (exhibit_is_signed(act)) {
            json_t *signature = json_object();
            for (size_t i = 0; i < COUNT(shown); i++)
                field_copy(signature, act, shown[i]);
            json_array_append_new(confirmed, signature);
        }
    }
    return true;
}
