#include "sandbox/landlock.h"

#include "base/file.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/*
 * The kernel's interface is spelled out here, since the headers at build time may be older than it.
 */
enum {
    ASK_VERSION = 1,
    RULE_PATH_BENEATH = 1,
    EXECUTE = 1 << 0,
    WRITE_FILE = 1 << 1,
    READ_FILE = 1 << 2,
    READ_DIR = 1 << 3,
};

struct ruleset_attributes {
    uint64_t files;
    uint64_t network;
    uint64_t scopes;
};

struct __attribute__((packed)) path_rule {
    uint64_t allowed;
    int32_t descriptor;
};

/* What each version of the ABI added. Whatever is handled and not granted is denied. */
static const struct ruleset_attributes additions[] = {
    [1] = {.files = (1 << 13) - 1}, /* Reading, writing, making and removing. */
    [2] = {.files = 1 << 13},       /* Linking and renaming across folders. */
    [3] = {.files = 1 << 14},       /* Truncating. */
    [4] = {.network = 3},           /* Binding and connecting TCP. */
    [5] = {.files = 1 << 15},       /* ioctl on devices. */
    [6] = {.scopes = 3},            /* Abstract Unix sockets, and signals. */
};

static const struct {
    const char *path;
    uint64_t allowed;
} devices[] = {
    {"/dev/null", READ_FILE | WRITE_FILE},
    {"/dev/zero", READ_FILE},
    {"/dev/random", READ_FILE},
    {"/dev/urandom", READ_FILE},
};

/* A path that cannot be granted stays closed, which is the safe way to fail. */
static void allow(int ruleset, const char *path, uint64_t allowed) {
    AUTO_CLOSE int file = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0 || S_ISLNK(status.st_mode))
        return; /* What a link leads to is judged where it lies. */
    const struct path_rule rule = {
        .allowed = S_ISDIR(status.st_mode) ? allowed : allowed & ~(uint64_t)READ_DIR,
        .descriptor = file};
    syscall(SYS_landlock_add_rule, ruleset, RULE_PATH_BENEATH, &rule, 0);
}

/* Landlock cannot subtract, so a folder that holds something hidden is granted entry by entry. */
static void grant(int ruleset, const char *path, const struct list *hidden) {
    bool holds_hidden = false;
    for (size_t i = 0; i < hidden->count; i++) {
        if (path_within(path, hidden->items[i]))
            return;
        holds_hidden = holds_hidden || path_within(hidden->items[i], path);
    }
    allow(ruleset, path, holds_hidden ? READ_DIR : READ_DIR | READ_FILE | EXECUTE);
    DIR *folder = holds_hidden ? opendir(path) : NULL;
    if (folder == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (text_is(entry->d_name, ".") || text_is(entry->d_name, ".."))
            continue;
        AUTO_FREE char *child = path_from(path, entry->d_name);
        grant(ruleset, child, hidden);
    }
    closedir(folder);
}

int landlock_build(const struct list *readable, const struct list *hidden, int *version,
                   struct error *error) {
    *version = (int)syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION);
    struct ruleset_attributes handled = {0};
    for (int i = 1; i <= *version && i < (int)COUNT(additions); i++) {
        handled.files |= additions[i].files;
        handled.network |= additions[i].network;
        handled.scopes |= additions[i].scopes;
    }
    const int ruleset =
        *version < 1 ? -1 : (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (ruleset < 0) {
        error_set(error, EX_UNAVAILABLE,
                  "Landlock is not available (%s): it needs Linux 5.13 or later, with \"landlock\" "
                  "in the kernel's lsm= list",
                  strerror(errno));
        return -1;
    }
    for (size_t i = 0; i < readable->count; i++)
        grant(ruleset, readable->items[i], hidden);
    for (size_t i = 0; i < COUNT(devices); i++)
        allow(ruleset, devices[i].path, devices[i].allowed);
    return ruleset;
}

bool landlock_enter(int ruleset) {
    return syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}
