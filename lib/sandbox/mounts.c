#include "sandbox/mounts.h"

#include "base/file.h"

#include <fcntl.h>
#include <linux/mount.h>
#include <linux/openat2.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define ALL_IDS UINT32_MAX

enum { HOLDER_STACK = 64 * 1024 };

bool mounts_make_private(void) {
    return unshare(CLONE_NEWNS) == 0 &&
           syscall(SYS_mount, NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0;
}

int mounts_open(const char *path) {
    const struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
    return (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
}

static int copy_tree(int source) {
    return (int)syscall(SYS_open_tree, source, "",
                        AT_EMPTY_PATH | OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE);
}

static bool attach(int tree, const char *path) {
    AUTO_CLOSE int place = mounts_open(path);
    return syscall(SYS_move_mount, tree, "", place, "",
                   MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) == 0;
}

bool mounts_bind(int source, const char *path) {
    AUTO_CLOSE int tree = copy_tree(source);
    return attach(tree, path);
}

static bool write_map(pid_t holder, const char *name, const char *text) {
    AUTO_FREE char *path = xformat("/proc/%d/%s", holder, name);
    AUTO_CLOSE int file = open(path, O_WRONLY | O_CLOEXEC);
    return write_fully(file, text, strlen(text));
}

static void map_unchanged(struct buffer *map, uint32_t first, uint32_t end) {
    if (first < end)
        buffer_printf(map, "%u %u %u\n", first, first, end - first);
}

/* Swaps the two users. In a container, which has only some ids, the others are left unmapped. */
static bool write_maps(pid_t holder, const struct stat *file, uid_t user) {
    const uid_t owner = file->st_uid, low = owner < user ? owner : user,
                high = owner < user ? user : owner;
    AUTO_FREE char *least = xformat("%u %u 1\n", owner, user);
    AUTO_FREE char *own_group = xformat("%u %u 1\n", file->st_gid, file->st_gid);
    AUTO_BUFFER users = {0};
    AUTO_BUFFER groups = {0};
    buffer_printf(&users, "%s%u %u 1\n", least, user, owner);
    map_unchanged(&users, 0, low);
    map_unchanged(&users, low + 1, high);
    map_unchanged(&users, high + 1, ALL_IDS);
    map_unchanged(&groups, 0, ALL_IDS);
    return (write_map(holder, "uid_map", users.data) || write_map(holder, "uid_map", least)) &&
           (write_map(holder, "gid_map", groups.data) || write_map(holder, "gid_map", own_group));
}

static int end_at_once(void *unused) {
    (void)unused;
    return 0;
}

/* The kernel takes a mapping as a user namespace. One that a zombie holds will do. */
static int open_mapping(const struct stat *file, uid_t user) {
    AUTO_FREE char *stack = xalloc(HOLDER_STACK, 1);
    const pid_t holder = clone(end_at_once, stack + HOLDER_STACK,
                               CLONE_NEWUSER | CLONE_VM | CLONE_VFORK | SIGCHLD, NULL);
    if (holder < 0)
        return -1;
    AUTO_FREE char *path = xformat("/proc/%d/ns/user", holder);
    const int mapping = write_maps(holder, file, user) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    waitpid(holder, NULL, 0);
    return mapping;
}

bool mounts_lend(int source, const char *path, uid_t user) {
    struct stat status;
    AUTO_CLOSE int mapping = fstat(source, &status) == 0 ? open_mapping(&status, user) : -1;
    const struct mount_attr lent = {.attr_set = MOUNT_ATTR_IDMAP | MOUNT_ATTR_RDONLY |
                                                MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV,
                                    .userns_fd = (uint64_t)mapping};
    AUTO_CLOSE int tree = mapping >= 0 ? copy_tree(source) : -1;
    /* The mounts beneath it stay as they are: they may be of any kind, and anyone's. */
    return tree >= 0 &&
           syscall(SYS_mount_setattr, tree, "", AT_EMPTY_PATH, &lent, sizeof lent) == 0 &&
           attach(tree, path);
}

bool mounts_cover(const char *path, dev_t *device) {
    AUTO_CLOSE int kind = (int)syscall(SYS_fsopen, "tmpfs", FSOPEN_CLOEXEC);
    if (syscall(SYS_fsconfig, kind, FSCONFIG_SET_STRING, "source", "hookline-cover", 0) != 0 ||
        syscall(SYS_fsconfig, kind, FSCONFIG_SET_STRING, "mode", "0111", 0) != 0 ||
        syscall(SYS_fsconfig, kind, FSCONFIG_CMD_CREATE, NULL, NULL, 0) != 0)
        return false;
    AUTO_CLOSE int tree = (int)syscall(SYS_fsmount, kind, FSMOUNT_CLOEXEC, 0);
    struct stat status;
    if (fstat(tree, &status) != 0)
        return false;
    *device = status.st_dev;
    return attach(tree, path);
}
