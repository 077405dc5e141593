#include "proof/draft.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 8 };

static bool is_vacant(const char *path, struct error *error) {
    struct stat status;
    return lstat(path, &status) != 0 ||
           fail(error, EX_CANTCREAT, "%s exists, and nothing is overwritten", path);
}

bool draft_begin(struct draft *draft, const char *destination, struct error *error) {
    size_t length = strlen(destination);
    while (length > 1 && destination[length - 1] == '/')
        length--;
    if (!is_vacant(destination, error))
        return false;
    draft->folder = xformat("%.*s.partial-XXXXXX", (int)length, destination);
    if (mkdtemp(draft->folder) != NULL)
        return true;
    error_set(error, EX_CANTCREAT, "%s: %s", destination, strerror(errno));
    free_pointer(&draft->folder);
    draft->folder = NULL;
    return false;
}

static int sync_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status;
    (void)place;
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
    return file >= 0 && (fsync(file) == 0 || type != FTW_F) ? 0 : -1;
}

bool draft_publish(const char *path, const char *destination, struct error *error) {
    if (nftw(path, sync_entry, OPEN_FOLDERS, FTW_PHYS) != 0)
        return fail(error, EX_IOERR, "%s: %s", destination, strerror(errno));
    /* Some network file systems cannot refuse to replace. */
    if (renameat2(AT_FDCWD, path, AT_FDCWD, destination, RENAME_NOREPLACE) != 0 &&
        (errno != EINVAL || access(destination, F_OK) == 0 || rename(path, destination) != 0))
        return fail(error, EX_CANTCREAT, "%s: %s", destination, strerror(errno));
    AUTO_FREE char *absolute = path_absolute(destination), *parent = path_folder(absolute);
    sync_entry(parent, NULL, FTW_D, NULL);
    return true;
}

void draft_discard(struct draft *draft) {
    if (draft->folder != NULL)
        folder_remove(draft->folder);
    free(draft->folder);
}
