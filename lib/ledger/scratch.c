#include "ledger/scratch.h"

#include "base/file.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

/* The files are unlinked as soon as they are open, so that no way of ending leaves them behind. */
bool ledger_open_scratch(struct ledger **ledger, struct error *error) {
    const char *temporary = getenv("TMPDIR");
    AUTO_FREE char *folder = path_from(
        temporary != NULL && *temporary == '/' ? temporary : "/var/tmp", "hookline-XXXXXX");
    if (mkdtemp(folder) == NULL)
        return fail(error, EX_CANTCREAT, "%s: %s", folder, strerror(errno));
    /* The first write opens the files that a writer needs. */
    const bool opened = ledger_open(ledger, folder, LEDGER_CREATE, LEDGER_PATIENCE, error) &&
                        ledger_begin(*ledger, error) && ledger_commit(*ledger, error);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return opened;
}
