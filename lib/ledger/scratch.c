#include "ledger/scratch.h"

#include "base/environment.h"
#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* The files are unlinked as soon as they are open, so that no way of ending leaves them behind. */
bool ledger_open_scratch(struct ledger **ledger, struct error *error) {
    AUTO_FREE char *folder = path_from(environment_temporary("/var/tmp"), "hookline-XXXXXX");
    if (mkdtemp(folder) == NULL)
        return fail(error, EX_CANTCREAT, "%s: %s", folder, strerror(errno));
    /* The first write opens the files that a writer needs. */
    const bool opened = ledger_open(ledger, folder, LEDGER_CREATE, LEDGER_PATIENCE, error) &&
                        ledger_begin(*ledger, error) && ledger_commit(*ledger, error);
    folder_remove(folder);
    return opened;
}
