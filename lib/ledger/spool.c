/*
 * Writers append to "spool" under a shared lock. One taker at a time renames it to "spool.taken",
 * waits out the writers that have it open, stores its lines, syncs, and removes it. What a crash
 * leaves:
 *   in an append    half a line, which the next record's leading newline ends; it is reported
 *   in taking in    "spool.taken", which is read again first; the ledger stores an id only once
 */
#include "ledger/spool.h"

#include "base/file.h"
#include "ledger/state.h"
#include "ledger/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define SPOOL "spool"
#define TAKEN "spool.taken"

enum { MIB = 1024 * 1024, SPOOL_LIMIT = 8 * MIB, BATCH = 100 };

static bool store_spooled(struct ledger *ledger, struct scanner *scanner, const char *line,
                          size_t length, struct error *error) {
    struct record record;
    const char *fault = record_read(&record, scanner, line, length);
    if (fault == NULL && store_index_of(&record).fed)
        fault = "a record of this kind counts only as its maker stored it";
    if (fault == NULL)
        return store_record(ledger, &record, error);
    complain("%s/" SPOOL ": left out a line of %zu bytes: %s", ledger_folder(ledger), length,
             fault);
    return true;
}

static bool store_file(struct ledger *ledger, int file, struct error *error) {
    AUTO_BUFFER text = {0};
    AUTO_SCANNER scanner = {0};
    size_t count = 0;
    for (ssize_t got = 1; got > 0;) {
        if (!ledger_commit(ledger, error))
            return false;
        if ((got = read_into(file, &text, MIB / 16)) < 0)
            return fail(error, EX_IOERR, "%s/" TAKEN ": %s", ledger_folder(ledger),
                        strerror(errno));
        if (got == 0)
            buffer_add_byte(&text, '\n');
        const char *line = text.data, *const last = text.data + text.length;
        for (const char *end; (end = memchr(line, '\n', (size_t)(last - line))); line = end + 1) {
            if (end > line &&
                (!store_spooled(ledger, &scanner, line, (size_t)(end - line), error) ||
                 (++count % BATCH == 0 && !ledger_commit(ledger, error))))
                return false;
        }
        buffer_drop(&text, (size_t)(line - text.data));
    }
    return ledger_commit(ledger, error) && ledger_sync(ledger, error);
}

static bool finish_taking(const char *folder, int place, int64_t patience, struct error *error) {
    AUTO_CLOSE int file = openat(place, TAKEN, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (file < 0 && errno == ENOENT)
        return true;
    if (file < 0 || flock(file, LOCK_EX) != 0 || flock(file, LOCK_UN) != 0)
        return fail(error, EX_IOERR, "%s/" TAKEN ": %s", folder, strerror(errno));
    AUTO_LEDGER *ledger = NULL;
    return ledger_open(&ledger, folder, LEDGER_CREATE, patience, error) &&
           store_file(ledger, file, error) &&
           (unlinkat(place, TAKEN, 0) == 0 ||
            fail(error, EX_IOERR, "%s/" TAKEN ": %s", folder, strerror(errno)));
}

static bool take_in(const char *folder, int lock, int64_t patience, struct error *error) {
    AUTO_CLOSE int place = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (place < 0 ||
        (faccessat(place, SPOOL, F_OK, 0) != 0 && faccessat(place, TAKEN, F_OK, 0) != 0))
        return true;
    if (flock(place, lock) != 0)
        return fail(error, EX_TEMPFAIL, "%s: %s", folder, strerror(errno));
    if (!finish_taking(folder, place, patience, error))
        return false;
    if (renameat(place, SPOOL, place, TAKEN) != 0)
        return errno == ENOENT ||
               fail(error, EX_IOERR, "%s/" SPOOL ": %s", folder, strerror(errno));
    return finish_taking(folder, place, patience, error);
}

bool spool_take_in(const char *folder, struct error *error) {
    return take_in(folder, LOCK_EX, LEDGER_PATIENCE, error);
}

bool spool_catch_up(const char *folder) {
    struct error error;
    if (spool_take_in(folder, &error))
        return true;
    complain("the spool was not taken in: %s", error.message);
    return false;
}

void spool_peek(const char *folder, const char *text, line_visitor *visit, void *context) {
    static const char *const names[] = {TAKEN, SPOOL};
    for (size_t i = 0; i < COUNT(names); i++) {
        AUTO_FREE char *path = path_from(folder, names[i]);
        AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
        AUTO_BUFFER all = {0};
        while (file >= 0 && all.length <= SPOOL_LIMIT && read_into(file, &all, MIB) > 0)
            continue;
        for (char *line = all.data, *end; line != NULL && line < all.data + all.length;
             line = end + 1) {
            end = strchrnul(line, '\n');
            *end = '\0';
            if (strstr(line, text) != NULL)
                visit(context, line, (size_t)(end - line));
        }
    }
}

void spool_try(const char *folder, int64_t patience) {
    struct error error;
    if (!take_in(folder, LOCK_EX | LOCK_NB, patience, &error) && error.status != EX_TEMPFAIL)
        complain("the spool was not taken in: %s", error.message);
}

/* A laptop has no cron job to do it. The child keeps nothing open that an agent might wait on. */
static void take_in_detached(const char *folder) {
    if (fork() != 0)
        return;
    setsid();
    closefrom(STDIN_FILENO);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (open("/dev/null", O_RDWR) < 0)
            _exit(EX_OSERR);
    }
    struct error error;
    _exit(take_in(folder, LOCK_EX | LOCK_NB, LEDGER_PATIENCE, &error) ? EX_OK : error.status);
}

/* Opens and locks the file that bears the name now, and not one that was taken meanwhile. */
static int open_spool(const char *folder, struct stat *status, struct error *error) {
    AUTO_FREE char *path = path_from(folder, SPOOL);
    for (;;) {
        int file = state_open(folder, SPOOL, O_WRONLY | O_APPEND | O_NONBLOCK, error);
        if (file < 0)
            return -1;
        struct stat named;
        if (flock(file, LOCK_SH) != 0 || fstat(file, status) != 0) {
            error_set(error, EX_IOERR, "%s: %s", path, strerror(errno));
            close_descriptor(&file);
            return -1;
        }
        if (stat(path, &named) == 0 && named.st_ino == status->st_ino)
            return file;
        close_descriptor(&file);
    }
}

bool spool_add(const char *folder, const json_t *record, struct error *error) {
    AUTO_BUFFER line = {0};
    buffer_add_byte(&line, '\n');
    tree_write(&line, record);
    struct stat status;
    if (access(folder, F_OK) != 0 && !folder_make(folder, 0700, error))
        return false;
    AUTO_CLOSE int file = open_spool(folder, &status, error);
    if (file < 0)
        return false;
    const bool is_full = status.st_size >= SPOOL_LIMIT;
    if (!is_full && !write_fully(file, line.data, line.length))
        return fail(error, EX_IOERR, "%s/" SPOOL ": %s", folder, strerror(errno));
    close_descriptor(&file);
    if (is_full || (status.st_size + (off_t)line.length) / MIB > status.st_size / MIB)
        take_in_detached(folder);
    return !is_full ||
           fail(error, EX_TEMPFAIL, "%s/" SPOOL " is full; hook-ledger audit says why", folder);
}
