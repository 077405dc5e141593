#include "finding/place.h"

#include "base/file.h"
#include "base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* An absolute path without its "." and "..". */
static char *tidied(const char *path) {
    struct buffer tidy = {0};
    for (size_t length; *path != '\0'; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        const char *last = strrchr(buffer_text(&tidy), '/');
        if (length == 2 && text_starts(path, ".."))
            buffer_cut(&tidy, last != NULL ? (size_t)(last - tidy.data) : 0);
        else if (length > (*path == '.'))
            buffer_printf(&tidy, "/%.*s", (int)length, path);
    }
    buffer_add_text(&tidy, tidy.length == 0 ? "/" : "");
    return buffer_detach(&tidy);
}

static char *name_within(const char *path, const char *root) {
    if (!path_within(path, root))
        return NULL;
    const char *rest = path + strlen(root);
    return xstrdup(*rest == '\0' ? "." : rest + (*rest == '/'));
}

char *place_name(const char *file, const char *folder, const char *root) {
    AUTO_FREE char *joined = path_from(folder, file), *path = tidied(joined);
    char *name = name_within(path, root);
    if (name != NULL)
        return name;
    /* Some tools resolve the links on the way to their folder, and some go by $PWD. */
    AUTO_FREE char *parent = path_folder(path), *real_parent = path_absolute(parent);
    AUTO_FREE char *real = path_from(real_parent, basename(path)), *real_root = path_absolute(root);
    name = name_within(real, real_root);
    return name != NULL ? name : xstrdup(path);
}

/* Where a file of Git's, which holds a prefix and a path, points. NULL if it is no such file. */
static char *pointed_to(const char *folder, const char *name, const char *prefix) {
    AUTO_FREE char *path = path_from(folder, name);
    AUTO_BUFFER text = {0};
    struct stat status;
    struct error ignored;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        !file_read_text(path, PATH_MAX, &text, &ignored) || text.length == 0 ||
        !text_starts(text.data, prefix))
        return NULL;
    AUTO_FREE char *target = path_from(folder, text_trim(text.data + strlen(prefix)));
    return path_absolute(target);
}

static char *repository_of(const char *top) {
    AUTO_FREE char *own = pointed_to(top, ".git", "gitdir:");
    AUTO_FREE char *common = own != NULL ? pointed_to(own, "commondir", "") : NULL;
    if (common == NULL)
        return xstrdup(top);
    return text_ends(common, "/.git") ? path_folder(common) : xstrdup(common);
}

struct place place_find(const char *folder) {
    AUTO_FREE char *start = path_absolute(folder), *top = xstrdup(start);
    for (char *cut; (cut = strrchr(top, '/')) != NULL; *cut = '\0') {
        AUTO_FREE char *mark = path_from(top, ".git");
        if (access(mark, F_OK) == 0)
            return (struct place){.top = xstrdup(top), .repository = repository_of(top)};
    }
    return (struct place){.top = xstrdup(start), .repository = xstrdup(start)};
}

void place_release(struct place *place) {
    free(place->top);
    free(place->repository);
}
