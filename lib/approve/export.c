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

static bool put(const char *folder, const char *name, const char *text, const char *ending,
                struct error *error) {
    AUTO_FREE char *path = path_from(folder, name);
    AUTO_FREE char *contents = xformat("%s%s", text, ending);
    AUTO_CLOSE int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return (file >= 0 && write_fully(file, contents, strlen(contents))) ||
           fail(error, EX_CANTCREAT, "%s: %s", path, strerror(errno));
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
    const bool pressed = field_is(approval, "proof", "press");
    AUTO_FREE char *steps = proposal_covered_text(proposal);
    return folder_make(folder, 0777, error) &&
           put(folder, "statement", field_text(approval, "statement"), "", error) &&
           put(folder, "statement.sig",
               field_text(approval, pressed ? "countersignature" : "signature"), "", error) &&
           put(folder, "signer", pressed ? "node" : field_text(approval, "actor"), "\n", error) &&
           put(folder, "steps.json", steps, "", error);
}
