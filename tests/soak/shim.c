/*
 * Preloaded into the programs under the soak. The file $SOAK_DIALS holds two numbers, which the
 * soak changes while they run: the seconds to add to the time of day, and whether the disk is full.
 * The second is used only where no small file system can be mounted.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

struct dials {
    int64_t clock_offset;
    int64_t disk_is_full;
};

static const volatile struct dials *dials;
static int (*true_clock)(clockid_t, struct timespec *);

__attribute__((constructor)) static void find_dials(void) {
    const char *path = getenv("SOAK_DIALS");
    const int file = path != NULL ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    const void *mapped = mmap(NULL, sizeof *dials, PROT_READ, MAP_SHARED, file, 0);
    close(file);
    dials = mapped != MAP_FAILED ? mapped : NULL;
    true_clock = dlsym(RTLD_NEXT, "clock_gettime");
}

int clock_gettime(clockid_t which, struct timespec *now) {
    const int result =
        true_clock != NULL ? true_clock(which, now) : (int)syscall(SYS_clock_gettime, which, now);
    if (result == 0 && which == CLOCK_REALTIME && dials != NULL)
        now->tv_sec += dials->clock_offset;
    return result;
}

/* SQLite writes with this. As on a real disk, what a file already has can still be overwritten. */
ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t place) {
    struct stat status;
    if (dials == NULL || !dials->disk_is_full || fstat(file, &status) != 0 ||
        place + (off64_t)size <= status.st_size)
        return pwritev64(file, &(struct iovec){(void *)bytes, size}, 1, place);
    errno = ENOSPC;
    return -1;
}
