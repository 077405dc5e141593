#include "base/replace.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The owner is kept where that is allowed; where it is not, the file is the writer's. */
static bool take_rights(int file, const struct stat *model, mode_t mask) {
    return (fchown(file, geteuid() == 0 ? model->st_uid : (uid_t)-1, model->st_gid) == 0 ||
            errno == EPERM || errno == EINVAL) &&
           fchmod(file, model->st_mode & mask) == 0;
}

/* Makes the missing folders from the top down, and leaves the status of the last. */
static bool make_folders(char *folder, struct stat *status) {
    for (char *end = folder; *end != '\0';) {
        end = strchrnul(end + 1, '/');
        const char separator = *end;
        *end = '\0';
        if (access(folder, F_OK) != 0) {
            AUTO_CLOSE int made =
                mkdir(folder, 0700) == 0
                    ? open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                    : -1;
            if (made < 0 || !take_rights(made, status, 02775))
                return false;
        }
        if (stat(folder, status) != 0)
            return false;
        *end = separator;
    }
    return true;
}

static bool write_beside(const char *path, const struct buffer *contents) {
    AUTO_FREE char *folder = path_folder(path);
    AUTO_FREE char *fresh = path_from(folder, ".new-XXXXXX");
    struct stat model = {.st_mode = 0755};
    if (!make_folders(folder, &model) ||
        (access(path, F_OK) == 0 && (access(path, W_OK) != 0 || stat(path, &model) != 0)))
        return false;
    AUTO_CLOSE int file = mkostemp(fresh, O_CLOEXEC);
    if (file < 0)
        return false;
    if (take_rights(file, &model, 0664) && write_fully(file, contents->data, contents->length) &&
        fsync(file) == 0 && rename(fresh, path) == 0)
        return true;
    const int cause = errno;
    unlink(fresh);
    errno = cause;
    return false;
}

bool file_replace(const char *path, const struct buffer *contents, struct error *error) {
    AUTO_FREE char *real = path_absolute(path); /* A link into a checkout stays a link. */
    return write_beside(real, contents) ||
           fail(error, EX_CANTCREAT, "cannot write %s: %s%s", real, strerror(errno),
                errno == EACCES ? "; do this at a prompt, as the configuration's owner" : "");
}
