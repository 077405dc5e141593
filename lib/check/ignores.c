#include "check/ignores.h"

#include "base/file.h"
#include "base/text.h"

enum { SOURCE, LINE, PATTERN, PATH, FIELDS };

static bool write_staged(const char *folder, struct error *error) {
    AUTO_FREE char *prefix = xformat("--prefix=%s/", folder);
    AUTO_BUFFER names = {0};
    AUTO_BUFFER ignored = {0};
    folder_remove(folder); /* It may hold those of another commit of the same push. */
    return folder_make(folder, 0700, error) &&
           git_read(GIT("ls-files", "-z", "--", ".gitignore", "*/.gitignore"), NULL, &names,
                    error) &&
           git_read(GIT("checkout-index", "--force", prefix, "-z", "--stdin"), &names, &ignored,
                    error);
}

bool ignores_missing(const struct repository *repository, const char *folder,
                     const struct list *paths, struct list *missing, struct error *error) {
    if (folder != NULL && !write_staged(folder, error))
        return false;
    const char *top = folder != NULL ? folder : repository->root;
    AUTO_FREE char *git = xformat("--git-dir=%s", repository->folder);
    AUTO_FREE char *tree = xformat("--work-tree=%s", top);
    AUTO_BUFFER asked = {0};
    AUTO_LIST fields = {0};
    for (size_t i = 0; i < paths->count; i++) {
        AUTO_FREE char *path = path_from(top, paths->items[i]);
        git_add_field(&asked, path);
    }
    if (!git_fields(GIT(git, tree, "check-ignore", "--no-index", "-vnz", "--stdin"), &asked,
                    &fields, error) &&
        error->status != EX_DATAERR)
        return false;
    for (size_t i = 0; i < paths->count; i++) {
        char *const *answer = (i + 1) * FIELDS <= fields.count ? fields.items + i * FIELDS : NULL;
        if (answer == NULL || *answer[SOURCE] == '/' || !text_ends(answer[SOURCE], ".gitignore") ||
            *answer[PATTERN] == '!')
            list_add(missing, paths->items[i]);
    }
    return true;
}
