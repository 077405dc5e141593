/*
 * A folder that is closed to the user is lent: mounted again, read-only, with its owner's id mapped
 * to the user's. That is done for a listed path that is itself closed, and for a closed folder on
 * the way to one, where Landlock keeps its other entries unread. Where Landlock would not, or ids
 * cannot be mapped, the folder on the way is covered with an empty one. Either way the listed path
 * is then mounted in its place as it really is.
 */
#include "sandbox/passage.h"

#include "base/file.h"
#include "sandbox/mounts.h"
#include "sandbox/places.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 16, MOST_COVERS = 64 };

struct clearing {
    const struct sandbox *sandbox;
    struct list altered; /* Folders on the way that were lent or covered. */
    dev_t covers[MOST_COVERS];
    size_t cover_count;
    struct list lent; /* Listed paths that were lent. */
};

/* The kernel's own answer, so that access lists count. An empty path means the descriptor. */
static bool user_may(const struct sandbox *sandbox, int file, const char *path, int wanted) {
    const bool may = identity_borrow(&sandbox->identity) &&
                     syscall(SYS_faccessat2, file, path, wanted, AT_EACCESS | AT_EMPTY_PATH) == 0;
    identity_put_down(&sandbox->identity);
    return may;
}

static int wanted_of(const struct sandbox *sandbox, const char *path, const struct stat *status) {
    if (!list_has(&sandbox->named, path) || !(S_ISDIR(status->st_mode) || S_ISREG(status->st_mode)))
        return F_OK;
    return S_ISDIR(status->st_mode) ? R_OK | X_OK : R_OK;
}

static void add_if_blocked(const struct sandbox *sandbox, const char *path, struct list *targets) {
    struct stat status;
    if (!list_has(targets, path) && !places_within(path, &sandbox->hidden) &&
        lstat(path, &status) == 0 &&
        !user_may(sandbox, AT_FDCWD, path, wanted_of(sandbox, path, &status)))
        list_add(targets, path);
}

/* A folder given as an argument can be measured, as df does, though Landlock keeps it unread. */
static void add_arguments(const struct sandbox *sandbox, char *const *argv, struct list *targets) {
    for (size_t i = 1; i <= MOST_ARGUMENTS && argv[i] != NULL; i++) {
        struct stat status;
        if (*argv[i] != '/' || stat(argv[i], &status) != 0 || !S_ISDIR(status.st_mode))
            continue;
        AUTO_FREE char *path = places_resolve(argv[i]);
        if (places_standing(sandbox, path) == PLACE_UNLISTED)
            add_if_blocked(sandbox, path, targets);
    }
}

/* Makes a name for a mount to go on, but only ever in one of our covers. */
static void make_place(const struct clearing *clearing, const char *path, bool is_folder) {
    AUTO_FREE char *parent = path_folder(path);
    AUTO_CLOSE int above = mounts_open(parent);
    const char *name = strrchr(path, '/') + 1;
    struct stat status;
    const mode_t mask = umask(0), passable = S_IXUSR | S_IXGRP | S_IXOTH;
    for (size_t i = 0; i < clearing->cover_count && fstat(above, &status) == 0; i++) {
        if (status.st_dev == clearing->covers[i] && is_folder)
            mkdirat(above, name, passable);
        else if (status.st_dev == clearing->covers[i])
            mknodat(above, name, S_IFREG, 0);
    }
    umask(mask);
}

/* Whether Landlock keeps all of the folder unread, but for what will be mounted in its own right.
 */
static bool can_be_lent(const struct sandbox *sandbox, const char *folder) {
    for (size_t i = 0; i < sandbox->readable.count; i++) {
        const char *path = sandbox->readable.items[i];
        if (path_within(folder, path) ||
            (path_within(path, folder) && !list_has(&sandbox->named, path)))
            return false;
    }
    return true;
}

static void pass_through(struct clearing *clearing, const char *folder) {
    const struct sandbox *sandbox = clearing->sandbox;
    make_place(clearing, folder, true);
    if (user_may(sandbox, AT_FDCWD, folder, X_OK))
        return;
    AUTO_CLOSE int source = mounts_open(folder);
    if (can_be_lent(sandbox, folder) && mounts_lend(source, folder, sandbox->identity.uid)) {
        list_add(&clearing->altered, folder);
    } else if (clearing->cover_count < MOST_COVERS &&
               mounts_cover(folder, &clearing->covers[clearing->cover_count])) {
        list_add(&clearing->altered, folder);
        clearing->cover_count++;
    }
}

static void reach(struct clearing *clearing, const char *path, int source) {
    const struct sandbox *sandbox = clearing->sandbox;
    struct stat status;
    if (source < 0 || fstat(source, &status) != 0)
        return;
    const int wanted = wanted_of(sandbox, path, &status);
    if (places_within(path, &clearing->lent) && user_may(sandbox, AT_FDCWD, path, wanted))
        return;
    for (const char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        AUTO_FREE char *folder = xstrndup(path, (size_t)(slash - path));
        pass_through(clearing, folder);
    }
    make_place(clearing, path, S_ISDIR(status.st_mode));
    if (!user_may(sandbox, source, "", wanted) && mounts_lend(source, path, sandbox->identity.uid))
        list_add(&clearing->lent, path);
    else if (places_within(path, &clearing->altered))
        mounts_bind(source, path);
}

void passage_clear(const struct sandbox *sandbox, char *const *argv) {
    AUTO_LIST targets = {0};
    for (size_t i = 0; i < sandbox->named.count; i++)
        add_if_blocked(sandbox, sandbox->named.items[i], &targets);
    for (size_t i = 0; i < sandbox->openings.sockets.count; i++)
        add_if_blocked(sandbox, sandbox->openings.sockets.items[i], &targets);
    add_arguments(sandbox, argv, &targets);
    if (targets.count == 0 || !mounts_make_private())
        return;

    list_sort(&targets); /* A folder comes before what it holds. */
    AUTO_FREE int *sources = xalloc(targets.count, sizeof *sources);
    for (size_t i = 0; i < targets.count; i++)
        sources[i] = mounts_open(targets.items[i]);
    struct clearing clearing = {.sandbox = sandbox};
    for (size_t i = 0; i < targets.count; i++) {
        reach(&clearing, targets.items[i], sources[i]);
        close_descriptor(&sources[i]);
    }
    list_release(&clearing.altered);
    list_release(&clearing.lent);
}
