#include "base/file.h"

#include "base/built.h"
#include "base/text.h"
#include "base/utf8.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void close_descriptor(int *descriptor) {
    const int saved = errno;
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
    errno = saved;
}

bool write_fully(int descriptor, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        const ssize_t written = write(descriptor, (const char *)bytes + done, length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

ssize_t read_into(int descriptor, struct buffer *buffer, size_t size) {
    const ssize_t got = read(descriptor, buffer_room(buffer, size), size);
    if (got > 0)
        buffer_cut(buffer, buffer->length + (size_t)got);
    return got;
}

size_t read_ready(int *descriptor, struct buffer *buffer) {
    enum { PIPE_SIZE = 64 * 1024 };
    const ssize_t got = *descriptor >= 0 ? read_into(*descriptor, buffer, PIPE_SIZE) : 0;
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
        close_descriptor(descriptor);
    return got > 0 ? (size_t)got : 0;
}

bool descriptor_read_text(int descriptor, const char *name, size_t limit, struct buffer *contents,
                          struct error *error) {
    for (ssize_t got; (got = read_into(descriptor, contents, 16384)) != 0;) {
        if (got < 0 && errno != EINTR)
            return fail(error, EX_IOERR, "%s: %s", name, strerror(errno));
        if (contents->length > limit)
            return fail(error, EX_DATAERR, "%s: larger than the limit of %zu bytes", name, limit);
    }
    utf8_convert(contents);
    buffer_room(contents, 0);
    return true;
}

bool file_read_text(const char *path, size_t limit, struct buffer *contents, struct error *error) {
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (file < 0)
        return fail(error, EX_NOINPUT, "%s: %s", path, strerror(errno));
    return descriptor_read_text(file, path, limit, contents, error);
}

bool stdin_read_text(size_t limit, struct buffer *contents, struct error *error) {
    return descriptor_read_text(STDIN_FILENO, "stdin", limit, contents, error);
}

bool file_create(const char *path, mode_t mode, const void *bytes, size_t length,
                 struct error *error) {
    AUTO_CLOSE int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return (file >= 0 && write_fully(file, bytes, length)) ||
           fail(error, EX_CANTCREAT, "%s: %s", path, strerror(errno));
}

bool folder_make(const char *path, mode_t mode, struct error *error) {
    AUTO_FREE char *part = xstrdup(path);
    for (char *end = part + (*part != '\0');; end++) {
        const char separator = *end;
        if (separator != '/' && separator != '\0')
            continue;
        *end = '\0';
        if (access(part, F_OK) != 0 && mkdir(part, mode) != 0 && errno != EEXIST)
            return fail(error, EX_CANTCREAT, "cannot create %s: %s", part, strerror(errno));
        if (separator == '\0')
            return true;
        *end = separator;
    }
}

void folder_list(const char *path, struct list *names) {
    DIR *folder = opendir(path);
    if (folder == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (entry->d_name[0] != '.')
            list_add(names, entry->d_name);
    }
    closedir(folder);
    list_sort(names);
}

char *path_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    if (slash == NULL)
        return xstrdup(".");
    return xstrndup(path, slash == path ? 1 : (size_t)(slash - path));
}

char *path_from(const char *folder, const char *path) {
    if (*path == '/')
        return xstrdup(path);
    return xformat("%s%s%s", folder, text_ends(folder, "/") ? "" : "/", path);
}

char *path_absolute(const char *path) {
    char resolved[PATH_MAX];
    if (realpath(path, resolved) != NULL)
        return xstrdup(resolved);
    return path_from(getcwd(resolved, sizeof resolved) != NULL ? resolved : ".", path);
}

char *path_beside_program(const char *relative) {
    char program[PATH_MAX];
    const ssize_t length = readlink("/proc/self/exe", program, sizeof program - 1);
    program[length > 0 ? length : 0] = '\0';
    AUTO_FREE char *folder = length > 0 ? path_folder(program) : xstrdup("/nonexistent");
    return path_from(folder, relative);
}

/* The build tree and an installed prefix have the same shape, so either can be moved. */
char *path_shipped(const char *name) {
    AUTO_FREE char *beside = path_beside_program("../share/hookline");
    AUTO_FREE char *folder = path_absolute(access(beside, F_OK) == 0 ? beside : built_datadir);
    return path_from(folder, name);
}

bool path_within(const char *path, const char *folder) {
    const size_t length = strlen(folder);
    return text_starts(path, folder) &&
           (path[length] == '\0' || path[length] == '/' || text_ends(folder, "/"));
}

bool path_climbs(const char *path) {
    return text_is(path, "..") || text_starts(path, "../") || text_ends(path, "/..") ||
           strstr(path, "/../") != NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

void folder_remove(const char *path) {
    enum { OPEN_FOLDERS = 8 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
