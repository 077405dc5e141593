#include "ledger/copy.h"

#include "base/file.h"
#include "ledger/handle.h"
#include "ledger/state.h"

#include <fcntl.h>

static bool create_private(const char *folder, struct error *error) {
    AUTO_CLOSE int file = state_open(folder, STATE_LEDGER, O_RDWR, error);
    return file >= 0;
}

/* In one step, and so one snapshot: taken in pieces, it would start again at every write. */
bool ledger_copy(struct ledger *ledger, const char *folder, struct error *error) {
    AUTO_FREE char *path = path_from(folder, STATE_LEDGER);
    if (!create_private(folder, error))
        return false;
    sqlite3 *copy = NULL;
    int status = sqlite3_open_v2(path, &copy, SQLITE_OPEN_READWRITE, NULL);
    if (status == SQLITE_OK) {
        sqlite3_backup *backup = sqlite3_backup_init(copy, "main", ledger->database, "main");
        status = backup != NULL ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy);
        sqlite3_backup_finish(backup);
    }
    sqlite3_close(copy);
    return status == SQLITE_DONE ||
           fail(error, status == SQLITE_FULL || status == SQLITE_BUSY ? EX_TEMPFAIL : EX_IOERR,
                "cannot copy the ledger: %s", sqlite3_errstr(status));
}
