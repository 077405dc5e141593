#include "sandbox/landlock.h"

#include "base/file.h"
#include "base/text.h"
#include "sandbox/places.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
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
    REMOVE = 1 << 4 | 1 << 5,
    MAKE_ORDINARY = 1 << 7 | 1 << 8 | 1 << 10 | 1 << 12, /* Folders, files, FIFOs and links. */
    REFER = 1 << 13,
    TRUNCATE = 1 << 14,
    WRITING = WRITE_FILE | REMOVE | MAKE_ORDINARY | REFER | TRUNCATE,
    OF_FILES = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE,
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
    [2] = {.files = REFER},         /* Linking and renaming across folders. */
    [3] = {.files = TRUNCATE},      /* Truncating. */
    [4] = {.network = 3},           /* Binding and connecting TCP. */
    [5] = {.files = 1 << 15},       /* ioctl on devices. */
    [6] = {.scopes = 3},            /* Abstract Unix sockets, and signals. */
    [9] = {.files = 1 << 16},       /* Unix sockets that have a path. */
};

static const struct {
    const char *path;
    uint64_t allowed;
} devices[] = {
    {"/dev/null", READ_FILE | WRITE_FILE}, {"/dev/zero", READ_FILE}, {"/dev/random", READ_FILE},
    {"/dev/urandom", READ_FILE},           {"/dev/kmsg", READ_FILE},
};

struct granting {
    int ruleset;
    struct stat *secrets; /* Of the hidden paths. */
    size_t secret_count;
};

static struct ruleset_attributes handled_by(int version) {
    struct ruleset_attributes handled = {0};
    for (int i = 1; i <= version && i < (int)COUNT(additions); i++) {
        handled.files |= additions[i].files;
        handled.network |= additions[i].network;
        handled.scopes |= additions[i].scopes;
    }
    return handled;
}

static bool add_rule(int ruleset, int file, uint64_t allowed) {
    const struct path_rule rule = {.allowed = allowed, .descriptor = file};
    return syscall(SYS_landlock_add_rule, ruleset, RULE_PATH_BENEATH, &rule, 0) == 0;
}

/* A rule is on the inode, so one for a hard link would open the secret under every name. */
static bool is_secret(const struct granting *granting, const struct stat *status) {
    for (size_t i = 0; i < granting->secret_count; i++) {
        if (granting->secrets[i].st_ino == status->st_ino &&
            granting->secrets[i].st_dev == status->st_dev)
            return true;
    }
    return false;
}

/* A path that cannot be granted stays closed, which is the safe way to fail. */
static void allow(const struct granting *granting, int folder, const char *name, uint64_t allowed) {
    AUTO_CLOSE int file = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0 || S_ISLNK(status.st_mode) ||
        is_secret(granting, &status))
        return; /* What a link leads to is judged where it lies. */
    add_rule(granting->ruleset, file, S_ISDIR(status.st_mode) ? allowed : allowed & OF_FILES);
}

static void add_those_under(struct list *under, const struct list *paths, const char *folder) {
    for (size_t i = 0; i < paths->count; i++) {
        if (path_within(paths->items[i], folder) && !text_is(paths->items[i], folder))
            list_add(under, paths->items[i]);
    }
}

/* Landlock cannot subtract, so a folder that holds something closed is granted entry by entry. */
static void grant(const struct granting *granting, int parent, const char *name, const char *path,
                  const struct list *closed) {
    AUTO_LIST within = {0};
    add_those_under(&within, closed, path);
    allow(granting, parent, name, within.count > 0 ? READ_DIR : READ_DIR | READ_FILE | EXECUTE);
    const int descriptor =
        within.count > 0 ? openat(parent, name, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;
    DIR *folder = descriptor >= 0 ? fdopendir(descriptor) : NULL;
    if (folder == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (text_is(entry->d_name, ".") || text_is(entry->d_name, "..") || entry->d_type == DT_LNK)
            continue;
        AUTO_FREE char *child = path_from(path, entry->d_name);
        if (!list_has(&within, child))
            grant(granting, descriptor, entry->d_name, child, &within);
    }
    closedir(folder);
}

static void grant_all(const struct sandbox *sandbox) {
    AUTO_FREE struct stat *secrets = xalloc(sandbox->hidden.count + 1, sizeof *secrets);
    struct granting granting = {.ruleset = sandbox->ruleset, .secrets = secrets};
    for (size_t i = 0; i < sandbox->hidden.count; i++)
        granting.secret_count +=
            stat(sandbox->hidden.items[i], &secrets[granting.secret_count]) == 0;
    for (size_t i = 0; i < sandbox->readable.count; i++) {
        const char *path = sandbox->readable.items[i];
        AUTO_LIST closed = {0};
        add_those_under(&closed, &sandbox->hidden, path);
        add_those_under(&closed, &sandbox->guarded, path);
        if (!places_within(path, &sandbox->hidden))
            grant(&granting, AT_FDCWD, path, path, &closed);
    }
    for (size_t i = 0; i < sandbox->writable.count; i++)
        allow(&granting, AT_FDCWD, sandbox->writable.items[i],
              WRITING & handled_by(sandbox->landlock_version).files);
    granting.secret_count = 0; /* "-c /dev/null" hides nothing. */
    for (size_t i = 0; i < COUNT(devices); i++)
        allow(&granting, AT_FDCWD, devices[i].path, devices[i].allowed);
}

/* The filter makes up for whatever an older version lacks, so a cap opens nothing. */
static bool cap_version(int *version, struct error *error) {
    const char *text = getenv("HOOK_LANDLOCK_ABI");
    if (text == NULL || *text == '\0')
        return true;
    char *end;
    const long cap = strtol(text, &end, 10);
    if (*end != '\0' || cap < 1)
        return fail(error, EX_UNAVAILABLE,
                    "Landlock is not available: HOOK_LANDLOCK_ABI is \"%s\", not 1 or more", text);
    *version = cap < *version ? (int)cap : *version;
    return true;
}

bool landlock_build(struct sandbox *sandbox, struct error *error) {
    int version = (int)syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION);
    if (version >= 1 && !cap_version(&version, error))
        return false;
    const struct ruleset_attributes handled = handled_by(version);
    sandbox->landlock_version = version;
    sandbox->ruleset =
        version < 1 ? -1 : (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (sandbox->ruleset < 0)
        return fail(
            error, EX_UNAVAILABLE,
            "Landlock is not available (%s): it needs Linux 5.13 or later, with \"landlock\" "
            "in the kernel's lsm= list",
            strerror(errno));
    grant_all(sandbox);
    return true;
}

bool landlock_lend(const struct sandbox *sandbox, int folder, bool writable) {
    return add_rule(sandbox->ruleset, folder,
                    (READ_DIR | READ_FILE | (writable ? WRITING : 0)) &
                        handled_by(sandbox->landlock_version).files);
}

bool landlock_enter(int ruleset) {
    return syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}
