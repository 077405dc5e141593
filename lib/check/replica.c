#include "check/replica.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* With the line endings that are committed, whichever this user likes in a work tree. */
#define CHECKOUT "-c", "core.autocrlf=false", "-c", "core.eol=lf", "checkout-index"

static bool put(const char *folder, const char *name, const char *bytes, size_t length,
                struct error *error) {
    AUTO_FREE char *path = path_from(folder, name);
    return file_create(path, 0600, bytes, length, error);
}

static bool link_to(const char *from, const char *name, const char *folder, struct error *error) {
    AUTO_FREE char *target = path_from(from, name), *path = path_from(folder, name);
    AUTO_FREE char *parent = path_folder(path);
    return folder_make(parent, 0700, error) &&
           (symlink(target, path) == 0 || errno == EEXIST ||
            fail(error, EX_CANTCREAT, "%s: %s", path, strerror(errno)));
}

static bool copy_index(const char *folder, const struct repository *repository,
                       struct error *error) {
    AUTO_FREE char *path = repository_path(repository, "index", error);
    if (path == NULL)
        return false;
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
    AUTO_BUFFER index = {0};
    while (file >= 0 && read_into(file, &index, 65536) > 0)
        continue;
    AUTO_LIST names = {0};
    folder_list(repository->folder, &names);
    for (size_t i = 0; i < names.count; i++) { /* The rest of a split index. */
        if (text_starts(names.items[i], "sharedindex.") &&
            !link_to(repository->folder, names.items[i], folder, error))
            return false;
    }
    return index.length == 0 || put(folder, "index", index.data, index.length, error);
}

/* The least that git takes for a linked work tree. The repository is not told of it. */
static bool add_git_folder(const char *folder, const struct repository *repository,
                           const char *head, struct error *error) {
    AUTO_FREE char *git = path_from(folder, ".git");
    AUTO_FREE char *said = git_line(GIT("rev-parse", "--git-common-dir"), error);
    if (said == NULL)
        return false;
    struct error unborn;
    AUTO_FREE char *shared = path_from(repository->root, said), *peeled = xformat("%s^0", head);
    AUTO_FREE char *commit = git_line(GIT("rev-parse", "--verify", "--quiet", peeled), &unborn);
    AUTO_FREE char *line = xformat("%s\n", commit != NULL ? commit : "ref: refs/heads/unborn");
    return folder_make(git, 0700, error) && put(git, "commondir", shared, strlen(shared), error) &&
           put(git, "HEAD", line, strlen(line), error) && copy_index(git, repository, error);
}

static bool write_files(const char *folder, const struct changes *changes, struct error *error) {
    AUTO_FREE char *prefix = xformat("--prefix=%s/", folder);
    AUTO_BUFFER ignored = {0};
    AUTO_BUFFER missing = {0};
    if (!git_read(GIT(CHECKOUT, "--all", prefix), NULL, &ignored, error))
        return false;
    for (size_t i = 0; i < changes->count; i++) { /* Those that a sparse checkout leaves out. */
        AUTO_FREE char *path = path_from(folder, changes->all[i].path);
        if (changes->all[i].type != CHANGE_OTHER && access(path, F_OK) != 0)
            git_add_field(&missing, changes->all[i].path);
    }
    return missing.length == 0 ||
           git_read(GIT(CHECKOUT, "--ignore-skip-worktree-bits", prefix, "-z", "--stdin"), &missing,
                    &ignored, error);
}

static bool borrow(const char *folder, const struct repository *repository, char *name,
                   struct error *error) {
    while (text_ends(name, "/"))
        name[strlen(name) - 1] = '\0';
    AUTO_FREE char *path = path_from(folder, name), *parent = path_folder(path);
    AUTO_FREE char *real_parent = path_absolute(parent);
    /* Behind a link, such as one that was just borrowed, is a place that is not ours to change. */
    if (access(name, F_OK) != 0 || !path_within(real_parent, folder))
        return true;
    rmdir(path); /* A submodule is an empty folder. */
    return link_to(repository->root, name, folder, error);
}

bool replica_make(const char *folder, const struct repository *repository,
                  const struct changes *changes, const struct config *checklist, const char *head,
                  struct error *error) {
    AUTO_LIST borrowed = {0};
    config_list(config_find(checklist, "check", ""), "borrow", &borrowed);
    bool made =
        add_git_folder(folder, repository, head, error) && write_files(folder, changes, error);
    for (size_t i = 0; i < borrowed.count && made; i++)
        made = borrow(folder, repository, borrowed.items[i], error);
    return made || fail_within(error, "cannot write out what is staged");
}
