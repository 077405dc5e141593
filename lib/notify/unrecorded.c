#include "notify/unrecorded.h"

#include "base/file.h"
#include "base/text.h"
#include "ledger/state.h"

#include <fcntl.h>
#include <unistd.h>

#define PREFIX "sent."

static char *path_of(const struct outbox *outbox, const struct letter *letter) {
    return xformat("%s/" PREFIX "%s", ledger_folder(outbox->ledger), letter->delivery.text);
}

void unrecorded_add(const struct outbox *outbox, const struct letter *letter) {
    struct error ignored;
    AUTO_FREE char *name = xformat(PREFIX "%s", letter->delivery.text);
    int file = state_open(ledger_folder(outbox->ledger), name, O_WRONLY, &ignored);
    close_descriptor(&file);
}

bool unrecorded_has(const struct outbox *outbox, const struct letter *letter) {
    AUTO_FREE char *path = path_of(outbox, letter);
    return access(path, F_OK) == 0;
}

void unrecorded_remove(const struct outbox *outbox, const struct letter *letter) {
    AUTO_FREE char *path = path_of(outbox, letter);
    unlink(path);
}
