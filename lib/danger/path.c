#include "danger/path.h"

#include "base/file.h"
#include "base/text.h"
#include "guard/shape.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool starts_with_hole(const char *path) {
    return *path != '\0' && strchr(HOLES, *path) != NULL;
}

char *path_tidy(const char *folder, const char *path) {
    AUTO_FREE char *whole = starts_with_hole(path) ? xstrdup(path) : path_from(folder, path);
    struct buffer tidy = {0};
    const size_t anchor = strcspn(whole, "/");
    buffer_add(&tidy, whole, anchor);
    for (char *rest = whole + anchor, *part; (part = strsep(&rest, "/")) != NULL;) {
        const char *last = strrchr(tidy.data, '/');
        if (text_is(part, ".."))
            buffer_cut(&tidy, last != NULL ? (size_t)(last - tidy.data) : anchor);
        else if (*part != '\0' && !text_is(part, "."))
            buffer_printf(&tidy, "/%s", part);
    }
    if (tidy.length == 0)
        buffer_add_byte(&tidy, '/');
    return buffer_detach(&tidy);
}

char *path_real(const char *folder, const char *path) {
    enum { LONGEST = 4096 };
    AUTO_FREE char *whole = starts_with_hole(path) ? xstrdup(path) : path_from(folder, path);
    for (size_t length = strlen(whole); *whole == '/' && length > 0 && length < LONGEST;) {
        AUTO_FREE char *start = xstrndup(whole, length);
        AUTO_FREE char *real = realpath(start, NULL);
        if (real != NULL)
            return path_tidy(real, whole + length + strspn(whole + length, "/"));
        length = (size_t)(strrchr(start, '/') - start);
    }
    return path_tidy("/", whole);
}

/* Returns where the parts end in the path, or NULL if it does not start with them. */
static const char *after_parts(const char *path, const char *parts) {
    for (;; path++, parts++) {
        AUTO_FREE char *pattern = xstrndup(path, strcspn(path, "/"));
        AUTO_FREE char *name = xstrndup(parts, strcspn(parts, "/"));
        path += strlen(pattern);
        parts += strlen(name);
        for (char *hole = pattern; (hole = strpbrk(hole, HOLES)) != NULL;)
            *hole = '*';
        if (fnmatch(pattern, name, FNM_PERIOD) != 0)
            return NULL;
        if (*parts == '\0' || *path == '\0')
            return *parts == '\0' ? path : NULL;
    }
}

static bool has_parts(const char *path, const char *parts, bool at_end) {
    for (const char *slash = path; (slash = strchr(slash, '/')) != NULL; slash++) {
        const char *end = slash[1] == *parts ? after_parts(slash + 1, parts) : NULL;
        if (end != NULL && (!at_end || *end == '\0'))
            return true;
    }
    return false;
}

bool path_ends_like(const char *path, const char *ending) {
    return has_parts(path, ending, true);
}

bool path_passes_through(const char *path, const char *parts) {
    return has_parts(path, parts, false);
}

char *path_nearest_with(const char *folder, const char *name) {
    AUTO_FREE char *place = path_real("/", folder);
    for (char *end = place + strlen(place); end != NULL; end = strrchr(place, '/')) {
        *end = '\0';
        AUTO_FREE char *entry = xformat("%s/%s", place, name);
        struct stat status;
        if (lstat(entry, &status) == 0)
            return xstrdup(*place != '\0' ? place : "/");
    }
    return NULL;
}
