#include "sandbox/session.h"

#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { STATUS_LIMIT = 8192, MOST_UNLINKED = 1024 };

/* The unlinked files counted so far, since children share their parents'. */
struct counted {
    ino_t inodes[MOST_UNLINKED];
    size_t count;
};

static pid_t next_member(DIR *processes, pid_t keeper) {
    for (const struct dirent *entry; processes != NULL && (entry = readdir(processes)) != NULL;) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && pid != keeper && getsid(pid) == keeper)
            return pid;
    }
    return 0;
}

static void read_status(pid_t pid, struct buffer *status) {
    AUTO_FREE char *path = xformat("/proc/%d/status", pid);
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
    read_into(file, status, STATUS_LIMIT);
}

static int64_t bytes_in(const struct buffer *status, const char *field) {
    const char *line = strstr(buffer_text(status), field);
    return line != NULL ? strtoll(line + strlen(field), NULL, 10) * 1024 : 0;
}

static bool is_new(struct counted *counted, ino_t inode) {
    for (size_t i = 0; i < counted->count; i++) {
        if (counted->inodes[i] == inode)
            return false;
    }
    if (counted->count < MOST_UNLINKED)
        counted->inodes[counted->count++] = inode;
    return true;
}

static int64_t unlinked_bytes(pid_t pid, dev_t device, struct counted *counted) {
    AUTO_FREE char *path = xformat("/proc/%d/fd", pid);
    DIR *descriptors = opendir(path);
    if (descriptors == NULL)
        return 0;
    int64_t bytes = 0;
    for (const struct dirent *entry; (entry = readdir(descriptors)) != NULL;) {
        /* Without asking any server, which may be the very thing that has hung. */
        struct statx file;
        if (statx(dirfd(descriptors), entry->d_name, AT_STATX_DONT_SYNC, STATX_BASIC_STATS,
                  &file) == 0 &&
            file.stx_nlink == 0 && makedev(file.stx_dev_major, file.stx_dev_minor) == device &&
            is_new(counted, file.stx_ino))
            bytes += (int64_t)file.stx_blocks * S_BLKSIZE;
    }
    closedir(descriptors);
    return bytes;
}

struct census session_count(pid_t keeper, dev_t scratch_device) {
    struct census census = {0};
    struct counted counted = {0};
    DIR *processes = opendir("/proc");
    for (pid_t pid; (pid = next_member(processes, keeper)) != 0; census.processes++) {
        AUTO_BUFFER status = {0};
        read_status(pid, &status);
        census.memory += bytes_in(&status, "\nRssAnon:") + bytes_in(&status, "\nRssShmem:");
        census.unlinked += unlinked_bytes(pid, scratch_device, &counted);
    }
    if (processes != NULL)
        closedir(processes);
    return census;
}

int session_kill(pid_t keeper) {
    int living = 0;
    DIR *processes = opendir("/proc");
    for (pid_t pid; (pid = next_member(processes, keeper)) != 0;) {
        /* By the group, which no fork can outrun. */
        const pid_t group = getpgid(pid);
        kill(group > 1 && group != keeper ? -group : pid, SIGKILL);
        AUTO_BUFFER status = {0};
        read_status(pid, &status);
        living += status.length > 0 && strstr(status.data, "\nState:\tZ") == NULL;
    }
    if (processes != NULL)
        closedir(processes);
    return living;
}
