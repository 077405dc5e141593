#include "sandbox/scratch.h"

#include "base/file.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define PREFIX "hookline-scratch."

enum { MOST_ENTRIES = 10000, MOST_DEPTH = 64, MOST_TRIES = 8, LEAST_FREE = 1024 * 1024 };

static const char *const bases[] = {"/dev/shm", "/tmp", "/var/tmp"};

static int open_folder(int parent, const char *name) {
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static DIR *list_folder(int parent, const char *name) {
    const int descriptor = open_folder(parent, name);
    return descriptor >= 0 ? fdopendir(descriptor) : NULL;
}

static const char *next_name(DIR *folder) {
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (!text_is(entry->d_name, ".") && !text_is(entry->d_name, ".."))
            return entry->d_name;
    }
    return NULL;
}

bool scratch_make_in(struct scratch *scratch, const char *base) {
    AUTO_FREE char *resolved = path_absolute(base);
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        snprintf(scratch->path, sizeof scratch->path, "%s/" PREFIX "XXXXXX", resolved);
        if (mkdtemp(scratch->path) == NULL)
            return false;
        /* Until it is locked, another keeper may take it for abandoned. */
        scratch->folder = open_folder(AT_FDCWD, scratch->path);
        if (scratch->folder >= 0 && flock(scratch->folder, LOCK_EX | LOCK_NB) == 0 &&
            access(scratch->path, F_OK) == 0)
            return true;
        close_descriptor(&scratch->folder);
    }
    return false;
}

static bool has_room(const char *base) {
    struct statvfs space;
    return statvfs(base, &space) == 0 && space.f_bavail * space.f_frsize >= LEAST_FREE;
}

bool scratch_make(struct scratch *scratch) {
    for (int desperate = 0; desperate <= 1; desperate++) {
        for (size_t i = 0; i < COUNT(bases); i++) {
            if ((desperate || has_room(bases[i])) && scratch_make_in(scratch, bases[i]))
                return true;
        }
    }
    return false;
}

static bool add_up(int parent, const char *name, int depth, int *entries, int64_t *bytes) {
    DIR *folder = list_folder(parent, name);
    if (folder == NULL)
        return errno != EACCES;
    bool measured = depth < MOST_DEPTH;
    for (const char *entry; measured && (entry = next_name(folder)) != NULL;) {
        struct stat status = {0};
        measured =
            ++*entries <= MOST_ENTRIES &&
            (fstatat(dirfd(folder), entry, &status, AT_SYMLINK_NOFOLLOW) == 0 || errno == ENOENT) &&
            (!S_ISDIR(status.st_mode) || add_up(dirfd(folder), entry, depth + 1, entries, bytes));
        *bytes += status.st_blocks * S_BLKSIZE;
    }
    closedir(folder);
    return measured;
}

int64_t scratch_measure(const struct scratch *scratch) {
    int entries = 0;
    int64_t bytes = 0;
    return add_up(scratch->folder, ".", 0, &entries, &bytes) ? bytes : INT64_MAX;
}

static bool remove_entry(int parent, const char *name) {
    return unlinkat(parent, name, 0) == 0 || unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

/* Through a descriptor, so that a link put in the folder's place is not followed. */
static void open_up(int parent, const char *name) {
    AUTO_CLOSE int folder = openat(parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    AUTO_FREE char *path = xformat("/proc/self/fd/%d", folder);
    chmod(path, S_IRWXU);
}

/* Moves what cannot be removed at once up to the top, so that no depth is too great. */
static bool hoist_contents(int top, const char *name) {
    open_up(top, name);
    DIR *folder = list_folder(top, name);
    if (folder == NULL)
        return false;
    bool changed = false;
    for (const char *entry; (entry = next_name(folder)) != NULL;) {
        bool gone = remove_entry(dirfd(folder), entry);
        if (!gone) {
            AUTO_FREE char *hoisted = xformat("hoisted.%ld", random());
            open_up(dirfd(folder), entry);
            gone = renameat(dirfd(folder), entry, top, hoisted) == 0;
        }
        changed = changed || gone;
    }
    closedir(folder);
    return changed;
}

static void remove_tree(int top, const char *path) {
    for (bool changed = true; rmdir(path) != 0 && changed;) {
        DIR *folder = list_folder(top, ".");
        if (folder == NULL)
            return;
        changed = false;
        for (const char *entry; (entry = next_name(folder)) != NULL;)
            changed = remove_entry(top, entry) || hoist_contents(top, entry) || changed;
        closedir(folder);
    }
}

void scratch_remove(struct scratch *scratch) {
    remove_tree(scratch->folder, scratch->path);
    close_descriptor(&scratch->folder);
}

void scratch_sweep(const struct scratch *scratch) {
    AUTO_FREE char *base = path_folder(scratch->path);
    DIR *folder = list_folder(AT_FDCWD, base);
    if (folder == NULL)
        return;
    for (const char *entry; (entry = next_name(folder)) != NULL;) {
        AUTO_CLOSE int other = text_starts(entry, PREFIX) ? open_folder(dirfd(folder), entry) : -1;
        struct stat status;
        if (other >= 0 && fstat(other, &status) == 0 && status.st_uid == geteuid() &&
            flock(other, LOCK_EX | LOCK_NB) == 0) {
            AUTO_FREE char *path = path_from(base, entry);
            remove_tree(other, path);
        }
    }
    closedir(folder);
}
