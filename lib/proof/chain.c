/* Making a checkpoint of a ledger, and verifying one. */
#include "proof/verbs.h"

#include "base/file.h"
#include "base/text.h"
#include "proof/inspect.h"
#include "proof/walk.h"
#include "record/proposal.h"

#include <sys/stat.h>
#include <unistd.h>

static bool open_ledger(struct ledger **ledger, const struct proof_order *order,
                        struct error *error) {
    return ledger_open(ledger, order->config->state, LEDGER_EXISTING, LEDGER_PATIENCE, error);
}

static void set_figures(json_t *record, const struct verification *result, int64_t faults) {
    const bool pruned = result->pruned > 0;
    field_set_integer(record, "records", result->records);
    field_set_integer(record, "faults", faults);
    field_set_integer(record, "pruned", result->pruned);
    field_set_text(record, "pruned_before", pruned ? result->pruned_before.text : NULL);
    field_set_text(record, "pruned_newest", pruned ? result->pruned_newest.text : NULL);
    json_object_set(record, "pruned_kinds", result->pruned_kinds);
    field_set_text(record, "head", digest_hex(result->end.head).text);
}

static void add_pruned(struct buffer *out, const struct verification *result) {
    if (result->pruned == 0)
        return;
    buffer_printf(out, "Prune records account for %lld with no body, the newest from %s: ",
                  (long long)result->pruned, result->pruned_newest.text);
    walk_add_counts(out, result->pruned_kinds);
    buffer_add_text(out, ".\n");
}

/* What was pruned is said each day, so that a pruning of yesterday's records is seen elsewhere. */
static char *summarise(const struct verification *result, int64_t faults) {
    struct buffer text = {0};
    if (faults > 0)
        buffer_printf(&text, "The chain is BROKEN, with %lld fault%s: run hook-ledger verify.\n",
                      (long long)faults, text_plural(faults));
    add_pruned(&text, result);
    buffer_add_text(&text, "Keep this away from the node. Whenever it is run there, the command "
                           "below shows whether those records have been rewritten or cut.");
    return buffer_detach(&text);
}

static json_t *checkpoint_record(const struct verification *result, int64_t faults,
                                 const struct node_key *key) {
    const struct checkpoint checkpoint = checkpoint_sign(&result->end, key);
    AUTO_FREE char *title =
        xformat("The ledger of %s, at %lld record%s", proposal_local_host().text,
                (long long)result->records, text_plural(result->records));
    AUTO_FREE char *summary = summarise(result, faults), *token = checkpoint_token(&checkpoint);
    AUTO_FREE char *statement = checkpoint_statement(&checkpoint);
    AUTO_FREE char *signature = node_key_sign(key, CHECKPOINT_NAMESPACE, statement);
    AUTO_FREE char *fingerprint = node_key_fingerprint(key);
    json_t *record = record_new("checkpoint", id_fresh().text);
    field_set_text(record, "source", "patrol");
    field_set_text(record, "level", "info");
    field_set_text(record, "title", title);
    field_set_text(record, "summary", summary);
    set_figures(record, result, faults);
    field_set_text(record, "key", fingerprint);
    field_set_text(record, "statement", statement);
    field_set_text(record, "signature", signature);
    field_set_text(record, "token", token);
    return record;
}

/*
 * A broken chain is signed too, since what comes after the break deserves proof as well. The sync
 * keeps a power cut from taking signed records, and looking like a cut tail.
 */
bool proof_checkpoint(const struct proof_order *order, struct error *error) {
    AUTO_LEDGER *ledger = NULL;
    AUTO_NODE_KEY key = {0};
    AUTO_VERIFICATION result = {0};
    struct teller teller = {.as_text = true};
    if (!open_ledger(&ledger, order, error) || !node_key_load(&key, order->config->state, error) ||
        !walk_ledger(ledger, &(struct witnesses){0}, (struct kept_since){0}, &teller, &result,
                     error) ||
        !ledger_sync(ledger, error))
        return false;
    json_auto_t *record = checkpoint_record(&result, teller.faults, &key);
    AUTO_FREE char *text = xformat("%s.\n%s\n\nhook-ledger verify %s", field_text(record, "title"),
                                   field_text(record, "summary"), field_text(record, "token"));
    if (order->as_text)
        tell_text(text);
    else
        tree_print(record);
    return walk_outcome(&teller, "the chain is broken", error);
}

/* With no key at all, each checkpoint is a stranger's, which is worth saying. */
static bool trust_own_key(struct witnesses *witnesses, const char *state, struct error *error) {
    AUTO_FREE char *path = path_from(state, STATE_NODE_PUB);
    return witnesses->key_count > 0 || witnesses->count == 0 || access(path, F_OK) != 0 ||
           witnesses_trust(witnesses, path, error);
}

static bool verify_ledger(const struct proof_order *order, struct witnesses *witnesses,
                          struct error *error) {
    AUTO_LEDGER *ledger = NULL;
    AUTO_VERIFICATION result = {0};
    struct teller teller = {.as_text = order->as_text};
    if (order->signers != NULL)
        return fail(error, EX_USAGE, "--signers goes with the folder of an export");
    if (!open_ledger(&ledger, order, error) ||
        !trust_own_key(witnesses, order->config->state, error))
        return false;
    witnesses_vet(witnesses, &teller);
    if (!walk_ledger(ledger, witnesses->count > 0 ? witnesses : NULL, order->kept_since, &teller,
                     &result, error))
        return false;
    json_auto_t *verdict = json_object();
    witnesses_conclude(witnesses, result.end.position, INT64_MAX, &teller, verdict);
    if (!order->as_text) {
        json_auto_t *record = record_new("chain", id_fresh().text);
        json_object_set_new(record, "intact", json_boolean(teller.faults == 0));
        set_figures(record, &result, teller.faults);
        json_object_update(record, verdict);
        tree_print(record);
    } else if (teller.faults == 0) {
        AUTO_BUFFER text = {0};
        buffer_printf(&text, "The chain is intact: %lld record%s.\nhead %s\n",
                      (long long)result.records, text_plural(result.records),
                      digest_hex(result.end.head).text);
        add_pruned(&text, &result);
        witnesses_add_summary(&text, verdict, result.end.position);
        tell_text(text.data);
    }
    return walk_outcome(&teller, "the chain is broken", error);
}

bool proof_verify(const struct proof_order *order, struct error *error) {
    AUTO_WITNESSES witnesses = {0};
    const char *folder = NULL;
    for (size_t i = 0; i < order->keys->count; i++) {
        if (!witnesses_trust(&witnesses, order->keys->items[i], error))
            return false;
    }
    for (char *const *word = order->operands; *word != NULL; word++) {
        struct stat status;
        const bool is_folder = stat(*word, &status) == 0 && S_ISDIR(status.st_mode);
        if (is_folder && folder != NULL)
            return fail(error, EX_USAGE, "give one export at a time");
        if (is_folder)
            folder = *word;
        else if (!witnesses_gather(&witnesses, *word, error))
            return false;
    }
    return folder != NULL ? inspect_and_print(folder, order, &witnesses, error)
                          : verify_ledger(order, &witnesses, error);
}
