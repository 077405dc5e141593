#include "approve/signature.h"

#include "approve/approver.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "ledger/node.h"
#include "record/proposal.h"
#include "json/field.h"

#include <errno.h>
#include <sodium.h>
#include <sys/mman.h>
#include <unistd.h>

enum { NONCE_BYTES = 16 };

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

/* words ends in NULL. On failure, the error holds the last thing that ssh-keygen said. */
static bool ssh_keygen(const char *const words[], const char *input, struct process_result *result,
                       struct error *error) {
    AUTO_LIST argv = {0};
    list_split(&argv, "ssh-keygen -Y", " ");
    for (size_t i = 0; words[i] != NULL; i++)
        list_add(&argv, words[i]);
    process_run(&(struct process){.argv = argv.items, .input = input}, result);
    AUTO_LIST said = {0};
    list_split(&said, buffer_text(&result->errors), "\r\n");
    return result->exit_status == 0 ||
           fail(error, result->started ? EX_NOPERM : EX_UNAVAILABLE, "%s",
                said.count > 0 ? said.items[said.count - 1] : "ssh-keygen failed");
}

bool signature_make(json_t *approval, const json_t *proposal, const char *key,
                    struct error *error) {
    unsigned char bytes[NONCE_BYTES];
    char nonce[2 * NONCE_BYTES + 1];
    randombytes_buf(bytes, sizeof bytes);
    field_set_text(approval, "nonce", sodium_bin2hex(nonce, sizeof nonce, bytes, sizeof bytes));
    field_set_text(approval, "expires", time_format(clock_now() + SIGNATURE_LIFE).text);
    AUTO_FREE char *statement = statement_for(approval, proposal);

    AUTO_RESULT result = {0};
    if (!ssh_keygen((const char *[]){"sign", "-n", SIGNATURE_NAMESPACE, "-f", key, NULL}, statement,
                    &result, error))
        return fail_within(error, "could not sign with %s", key);
    field_set_text(approval, "proof", "key");
    field_set_text(approval, "statement", statement);
    field_set_text(approval, "signature", buffer_text(&result.output));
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

static bool verify_file(json_t *approval, const char *statement, const char *signature_path,
                        const char *signers, struct error *error) {
    AUTO_RESULT found = {0};
    AUTO_LIST principals = {0};
    if (!ssh_keygen((const char *[]){"find-principals", "-f", signers, "-s", signature_path, NULL},
                    NULL, &found, error))
        return found.started &&
               fail(error, EX_NOPERM, "that key is not among the signers in %s", signers);
    list_split(&principals, buffer_text(&found.output), ",\r\n");
    error_set(error, EX_NOPERM, "no principal");
    for (size_t i = 0; i < principals.count; i++) {
        AUTO_RESULT verdict = {0};
        if (!ssh_keygen((const char *[]){"verify", "-n", SIGNATURE_NAMESPACE, "-f", signers, "-I",
                                         principals.items[i], "-s", signature_path, NULL},
                        statement, &verdict, error))
            continue;
        const char *key = strstr(buffer_text(&verdict.output), "SHA256:");
        field_set_text(approval, "actor", principals.items[i]);
        json_object_set_new(approval, "key",
                            key ? tree_bytes(key, strcspn(key, " \r\n")) : json_null());
        return true;
    }
    return fail_within(error, "%s does not accept the signature", signers);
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

    /* ssh-keygen wants the signature in a file. It is one in memory, since the disk may be full. */
    const char *signature = field_text(approval, "signature");
    AUTO_CLOSE int file = memfd_create("signature", MFD_CLOEXEC);
    if (file < 0 || !write_fully(file, signature, strlen(signature)))
        return fail(error, EX_OSERR, "cannot hold the signature: %s", strerror(errno));
    AUTO_FREE char *path = xformat("/proc/%ld/fd/%d", (long)getpid(), file);
    AUTO_FREE char *statement = statement_for(approval, proposal);
    return verify_file(approval, statement, path, signers, error);
}
