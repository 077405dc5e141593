#include "ledger/state.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Without this, one command run as root would lock the service user out of its own ledger. */
static bool inherit_rights(int file, const char *folder) {
    struct stat status;
    if (stat(folder, &status) != 0)
        return false;
    const bool shared = (status.st_mode & (S_IWGRP | S_IWOTH)) == S_IWGRP;
    if (geteuid() == 0 && fchown(file, status.st_uid, status.st_gid) != 0 && errno != EPERM &&
        errno != EINVAL)
        return false;
    return !shared || (status.st_mode & S_ISGID) == 0 || fchmod(file, 0660) == 0;
}

int state_open(const char *folder, const char *name, int flags, struct error *error) {
    AUTO_FREE char *path = path_from(folder, name);
    flags |= O_CLOEXEC | O_NOFOLLOW;
    int file = open(path, flags);
    if (file < 0 && errno == ENOENT) {
        file = open(path, flags | O_CREAT | O_EXCL, 0600);
        if (file < 0 && errno == EEXIST)
            file = open(path, flags);
        else if (file >= 0 && !inherit_rights(file, folder))
            close_descriptor(&file);
    }
    if (file < 0)
        error_set(error, errno == ENOSPC || errno == EDQUOT ? EX_TEMPFAIL : EX_CANTCREAT, "%s: %s",
                  path, strerror(errno));
    return file;
}

bool state_may_follow(const char *path) {
    struct stat status;
    return geteuid() != 0 ||
           (lstat(path, &status) == 0 && S_ISLNK(status.st_mode) && status.st_uid == 0);
}

bool state_refuse_link(const char *path, struct error *error) {
    return fail(error, EX_NOPERM, "%s is another user's link, which root does not follow", path);
}
