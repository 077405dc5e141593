#include "proof/inspect.h"

#include "base/text.h"
#include "proof/inspection.h"

static void add_contents(struct buffer *out, const struct inspection *inspection) {
    const json_t *signatures = json_object_get(inspection->result, "signatures");
    buffer_add_text(out, json_object_size(inspection->exhibit.kinds) > 0 ? "" : "no records");
    walk_add_counts(out, inspection->exhibit.kinds);
    buffer_add_text(out, json_object_size(inspection->exhibit.pruned) > 0 ? ".\nPruned: " : "");
    walk_add_counts(out, inspection->exhibit.pruned);
    buffer_printf(out, ".\nSignatures that hold: %zu\n", json_array_size(signatures));
    for (size_t i = 0; i < json_array_size(signatures); i++) {
        const json_t *signature = json_array_get(signatures, i);
        AUTO_FREE char *line =
            xformat("  %s %s, %s", field_text(signature, "at"), field_text(signature, "actor"),
                    field_is(signature, "proof", "press") ? "by a button, on the node's word"
                                                          : field_text(signature, "key"));
        text_add_visible(out, line);
        buffer_add_byte(out, '\n');
    }
}

/* What it is of must be read too: an export of the wrong quarter is as intact as any. */
static void add_scope(struct buffer *out, const json_t *scope) {
    const char *subject = field_text(scope, "subject"), *since = field_text(scope, "since"),
               *until = field_text(scope, "until");
    AUTO_FREE char *text = json_object_get(scope, "episodes") != NULL
                               ? xformat("It is the story of %s.", subject)
                               : xformat("It covers the time from %s until %s.",
                                         *since != '\0' ? since : "the first record",
                                         *until != '\0' ? until : field_text(scope, "at"));
    text_add_visible(out, text);
    buffer_add_byte(out, '\n');
}

static bool print(const struct inspection *inspection, const char *text, const char *failure,
                  struct error *error) {
    if (!inspection->teller.as_text)
        tree_print(inspection->result);
    else if (inspection->teller.faults == 0)
        tell_text(text);
    return walk_outcome(&inspection->teller, failure, error);
}

bool inspect_and_print(const char *folder, const struct proof_order *order,
                       struct witnesses *witnesses, struct error *error) {
    AUTO(inspection_release)
    struct inspection inspection = {.folder = folder, .witnesses = witnesses};
    AUTO_BUFFER text = {0};
    if (order->kept_since.all != 0 || order->kept_since.fixes != 0)
        return fail(error, EX_USAGE, "--keep and --keep-fixes do not go with an export");
    if (!inspection_run(&inspection, order, error))
        return false;
    buffer_add_text(&text, "The export is intact: ");
    add_contents(&text, &inspection);
    add_scope(&text, inspection.scope);
    buffer_printf(&text, "It is sealed by %s.\n%s", field_text(inspection.result, "key"),
                  order->keys->count > 0
                      ? ""
                      : "That key came with it: check that it is the node's, or give --key.\n");
    witnesses_add_summary(&text, inspection.result, inspection.point.position);
    return print(&inspection, text.data, "the export does not verify", error);
}

bool inspect_fresh(const char *folder, const struct proof_order *order, const struct node_key *key,
                   struct error *error) {
    AUTO_WITNESSES witnesses = {0};
    AUTO(inspection_release)
    struct inspection inspection = {.folder = folder, .witnesses = &witnesses};
    AUTO_BUFFER text = {0};
    AUTO_FREE char *fingerprint = node_key_fingerprint(key);
    if (!inspection_run(&inspection, order, error))
        return false;
    buffer_printf(&text, "Wrote %s, with ", folder);
    add_contents(&text, &inspection);
    buffer_printf(&text,
                  "Begin with its " BUNDLE_SUMMARY ". By some other way, tell the auditor that the "
                  "node's key is\n%s\n",
                  fingerprint);
    return print(&inspection, text.data, "the export was written, but does not verify", error);
}
