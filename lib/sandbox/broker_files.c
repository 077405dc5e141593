/* Modes and times, which Landlock does not rule: they can be changed where files are written. */
#include "sandbox/broker.h"

#include "base/file.h"
#include "sandbox/places.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file that we hold, so that it cannot be swapped once it is checked. */
struct held {
    int file;
    char name[32];
};

static void release_held(struct held *held) {
    close_descriptor(&held->file);
}

/* A path at address 0 means the descriptor itself. The folder's own mode keeps it private. */
static bool hold_writable_file(const struct request *request, int folder, uint64_t address,
                               int flags, struct held *held) {
    char path[PATH_MAX + 1] = "", found[PATH_MAX + 1] = "";
    if (address != 0 && request_read(request, address, path, PATH_MAX) <= 0)
        return false;
    held->file = request_locate(request, folder, address != 0 ? path : NULL, flags);
    snprintf(held->name, sizeof held->name, "/proc/self/fd/%d", held->file);
    const struct scratch *scratch = request->broker->scratch;
    struct stat file, top;
    if (readlink(held->name, found, PATH_MAX) <= 0)
        return false;
    if (places_within(found, request->broker->writable))
        return true;
    return path_within(found, scratch->path) && fstat(held->file, &file) == 0 &&
           fstat(scratch->folder, &top) == 0 && file.st_dev == top.st_dev &&
           file.st_ino != top.st_ino;
}

static int64_t change_mode(const struct request *request, int folder, uint64_t path,
                           uint64_t mode) {
    AUTO(release_held) struct held held = {.file = -1};
    if (!hold_writable_file(request, folder, path, 0, &held))
        return -EPERM;
    return chmod(held.name, (mode_t)mode & ACCESSPERMS) == 0 ? 0 : -errno;
}

int64_t broker_chmod(const struct request *request) {
    return change_mode(request, AT_FDCWD, request->arguments[0], request->arguments[1]);
}

int64_t broker_fchmod(const struct request *request) {
    return change_mode(request, (int)request->arguments[0], 0, request->arguments[1]);
}

int64_t broker_fchmodat(const struct request *request) {
    return change_mode(request, (int)request->arguments[0], request->arguments[1],
                       request->arguments[2]);
}

/* Told that scratch has no access lists, cp and sed set the mode instead. */
int64_t broker_fsetxattr(const struct request *request) {
    AUTO(release_held) struct held held = {.file = -1};
    return hold_writable_file(request, (int)request->arguments[0], 0, 0, &held) ? -EOPNOTSUPP
                                                                                : -EPERM;
}

/* codex will not start unless it can lock its own files. Nobody else uses them, so none is taken.
 */
int64_t broker_lock(const struct request *request) {
    AUTO(release_held) struct held held = {.file = -1};
    return hold_writable_file(request, (int)request->arguments[0], 0, 0, &held) ? 0 : -EPERM;
}

int64_t broker_utimensat(const struct request *request) {
    const __u64 *arguments = request->arguments;
    AUTO(release_held) struct held held = {.file = -1};
    struct timespec times[2] = {{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_NOW}};
    if (!hold_writable_file(request, (int)arguments[0], arguments[1],
                            arguments[3] & AT_SYMLINK_NOFOLLOW ? O_NOFOLLOW : 0, &held))
        return -EPERM;
    if (arguments[2] != 0 &&
        request_read(request, arguments[2], times, sizeof times) != sizeof times)
        return -EFAULT;
    return utimensat(AT_FDCWD, held.name, times, 0) == 0 ? 0 : -errno;
}
