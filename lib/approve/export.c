#include "approve/export.h"

#include "base/file.h"
#include "ledger/query.h"
#include "ledger/store.h"
#include "record/proposal.h"

#include <errno.h>
#include <fcntl.h>

static bool find_approval(struct ledger *ledger, const char *typed, json_t **approval,
                          struct error *error) {
    struct id id;
    if (!query_resolve(ledger, "approval", typed, &id, error)) {
        if (error->status != EX_NOINPUT)
            return false;
        if (!query_resolve(ledger, "proposal", typed, &id, error))
            return error->status == EX_NOINPUT &&
                   fail(error, EX_NOINPUT, "no approval or proposal has the id %s", typed);
        id = id_derive(id.text, "approval");
    }
    return store_load(ledger, "approval", id.text, approval, error) &&
           (*field_text(*approval, "statement") != '\0' ||
            fail(error, EX_NOINPUT, "%s has not been approved, so nothing was signed", typed));
}

json_t *export_files(const json_t *approval, const json_t *proposal) {
    const bool pressed = field_is(approval, "proof", "press");
    AUTO_FREE char *signer = xformat("%s\n", pressed ? "node" : field_text(approval, "actor"));
    AUTO_FREE char *steps = proposal != NULL ? proposal_covered_text(proposal) : NULL;
    return json_pack("{s:s, s:s, s:s, s:s*}", "statement", field_text(approval, "statement"),
                     "statement.sig",
                     field_text(approval, pressed ? "countersignature" : "signature"), "signer",
                     signer, "steps.json", steps);
}

bool export_write(const char *folder, json_t *files, struct error *error) {
    const char *name;
    json_t *text;
    json_object_foreach (files, name, text) {
        AUTO_FREE char *path = path_from(folder, name), *parent = path_folder(path);
        if (!folder_make(parent, 0777, error) ||
            !file_create(path, 0666, json_string_value(text), json_string_length(text), error))
            return false;
    }
    return true;
}

bool export_approval(struct ledger *ledger, const char *typed, const char *folder,
                     struct error *error) {
    json_auto_t *approval = NULL;
    json_auto_t *proposal = NULL;
    if (!find_approval(ledger, typed, &approval, error) ||
        !store_load(ledger, "proposal", field_text(approval, "proposal"), &proposal, error))
        return false;
    if (proposal == NULL)
        return fail(error, EX_NOINPUT, "the ledger no longer holds that approval's proposal");
    json_auto_t *files = export_files(approval, proposal);
    return export_write(folder, files, error);
}
