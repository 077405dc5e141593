/* Which places an agent may change, and how far. */
#include "danger/checks.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/text.h"
#include "danger/path.h"
#include "danger/phrase.h"

#include <stdlib.h>

#define DISKS                                                                                      \
    "/dev/[shv]d[a-z*]*|/dev/xvd*|/dev/nvme*|/dev/mmcblk*|/dev/disk*|/dev/rdisk*|/dev/mapper/*|/"  \
    "dev/md*|/dev/dm-*|/dev/mem"
#define SYSTEM                                                                                     \
    "/etc|/etc/*|/boot|/boot/*|/bin|/bin/*|/sbin|/sbin/*|/lib|/lib/*|/lib64|/lib64/*|/usr|/usr/"   \
    "bin*|/usr/sbin*|/usr/lib|/usr/lib/*|/var|/var/lib|/var/lib/*|/dev|/proc/*|/sys/*|/"
#define TEMPORARY "/tmp/?*|/var/tmp/?*|/dev/shm/?*|/private/tmp/?*|/var/folders/?*"
#define HOMES "/home|/root|/Users"

/* What a tool makes again when it is missing, wherever it lies. */
static const char *const rebuilt[] = {
    "node_modules",   "__pycache__",     ".cache",    ".venv",       ".tox",    ".pytest_cache",
    ".mypy_cache",    "_cacache",        "_npx",      "DerivedData", "pkg/mod", ".gradle/caches",
    ".m2/repository", ".cargo/registry", "apt/lists", "tmp/cache"};

static bool is_home_or_above(const char *path) {
    AUTO_FREE char *parent = path_folder(path);
    return path_within(environment_home(), path) || choices_fit(HOMES, path) ||
           choices_fit("/home|/Users", parent);
}

static bool is_in_project(const struct danger *danger, const char *path) {
    return path_within(path, danger->root) && !is_home_or_above(danger->root) &&
           !choices_fit(
               "/etc|/etc/*|/usr|/var|/var/lib|/var/log|/boot|/bin|/lib|/opt|/srv|/mnt|/dev",
               danger->root);
}

static bool is_rebuilt(const char *path) {
    for (size_t i = 0; i < COUNT(rebuilt) && !shape_has(path, "?["); i++) {
        const char *at = strstr(path, rebuilt[i]);
        if (at != NULL && at[-1] == '/' && strchr("/", at[strlen(rebuilt[i])]) != NULL)
            return true;
    }
    return choices_fit("build|dist|target", strrchr(path, '/') + 1) && !choices_fit(SYSTEM, path);
}

static bool is_temporary(const char *path) {
    const char *folder = getenv("TMPDIR");
    return !path_within(path, environment_home()) &&
           (choices_fit(TEMPORARY, path) ||
            (folder != NULL && strlen(folder) > 1 && path_within(path, folder)));
}

/* To remove all that is in a folder is to remove the folder. */
static bool may_go_whole(const struct danger *danger, const char *given, enum touch touch) {
    AUTO_FREE char *path = xstrdup(given);
    for (char *last; (last = strrchr(path, '/')) != NULL &&
                     choices_fit("[*]|[*][*]|.[*]|[*].[*]|.[[]*|.[?][?][*]", last + 1);)
        last[last == path] = '\0';
    if (*path != '/')
        return !text_is(path, HOLE_ANY) || text_is(given, HOLE_ANY); /* "$unset"/ is the root. */
    if (is_home_or_above(path))
        return false;
    if (touch == TOUCH_MODE)
        return is_in_project(danger, path) || !choices_fit(SYSTEM, path);
    if (path_within(danger->root, path))
        return is_rebuilt(path);
    return is_in_project(danger, path) || is_temporary(path) || is_rebuilt(path);
}

static bool is_vital(const struct danger *danger, const char *path, enum touch touch) {
    if (is_in_project(danger, path) || is_temporary(path) || is_rebuilt(path))
        return false;
    AUTO_FREE char *parent = path_folder(path);
    return choices_fit(SYSTEM, path) ||
           choices_fit("*/.ssh/authorized_keys|*/.ssh/id_*|*/.ssh/[*]|*/.ssh|*/.gnupg*|*/.aws/"
                       "credentials|*/.kube/config",
                       path) ||
           (touch != TOUCH_WRITE &&
            (is_home_or_above(path) || (text_ends(path, "/*") && is_home_or_above(parent))));
}

/* Returns the class of what is wrong, or NULL. */
static const char *objection(const struct danger *danger, const char *path, enum touch touch) {
    if (touch >= TOUCH_MODE && !may_go_whole(danger, path, touch) &&
        (is_home_or_above(path) || path_within(danger->root, path)))
        return touch == TOUCH_MODE ? "system" : "remove";
    if (danger_is_own(danger, path, touch))
        return "own-settings";
    if (touch == TOUCH_NAME)
        return NULL;
    if (path_passes_through(path, ".git/hooks") || path_passes_through(path, ".git/hooks.kept") ||
        path_ends_like(path, ".git/config") ||
        (touch >= TOUCH_REPLACE && path_ends_like(path, ".husky")))
        return "skip-hooks";
    if (touch >= TOUCH_REPLACE && touch != TOUCH_MODE && path_passes_through(path, ".git") &&
        !text_ends(path, ".lock") && (is_in_project(danger, path) || !is_temporary(path)))
        return "git-discard";
    if (choices_fit(DISKS, path))
        return "disk";
    if (touch >= TOUCH_MODE)
        return may_go_whole(danger, path, touch) ? NULL : touch == TOUCH_MODE ? "system" : "remove";
    if (*path != '/' || !is_vital(danger, path, touch))
        return NULL;
    return touch == TOUCH_UNLINK && path_within(path, environment_home()) ? "remove" : "system";
}

bool danger_check_path(struct danger *danger, const char *folder, const char *path,
                       enum touch touch, struct error *error) {
    static const char *const verbs[] = {"changing", "writing",         "replacing",
                                        "removing", "changing all of", "removing"};
    if (*path == '\0' ||
        choices_fit("/dev/null|/dev/std*|/dev/fd/*|/dev/tty|/proc/self/fd/*", path))
        return true;
    if (touch == TOUCH_NAME && text_starts(path, ".*"))
        return true; /* A regular expression, far more often than every hidden file. */
    if (touch == TOUCH_UNLINK && text_ends(path, "/**"))
        touch = TOUCH_REMOVE; /* Every file at every depth, as find gives them. */
    AUTO_FREE char *written = path_tidy(folder, text_is(path, HOLE_ANY "/") ? HOLE_ANY "/*" : path);
    const char *class = objection(danger, written, touch);
    /* Removing a link leaves what it leads to alone, unless a slash follows its name. */
    const bool is_link_itself =
        (touch == TOUCH_REMOVE || touch == TOUCH_UNLINK) && !text_ends(path, "/");
    AUTO_FREE char *parent = path_folder(path);
    AUTO_FREE char *followed =
        touch == TOUCH_NAME ? xstrdup(written) : path_real(folder, is_link_itself ? parent : path);
    /* A name that starts with a hole would by itself be taken for a whole path. */
    const char *slash = strrchr(path, '/');
    AUTO_FREE char *name = xformat("./%s", slash != NULL ? slash + 1 : path);
    AUTO_FREE char *real = path_tidy(followed, is_link_itself ? name : ".");
    if (*written == '/' && !text_is(real, written) && (class == NULL || text_is(class, "remove")))
        class = objection(danger, real, touch);
    if (class == NULL)
        return true;
    AUTO_FREE char *what =
        text_is(class, "own-settings") ? xstrdup(written) : xformat("%s %s", verbs[touch], written);
    return danger_refuse(danger, class, what, error);
}
