/*
 * No wake-up is lost, because of the order of two pairs of acts. The door commits, then looks at
 * the run lock. The feed lets the lock go, then looks at the ledger. Whichever comes second sees
 * the other's first act: the door starts a pipeline, or the feed takes the lock again.
 */
#include "ledger/feed.h"

#include "base/file.h"
#include "base/stop.h"
#include "base/text.h"
#include "ledger/cursor.h"
#include "ledger/lock.h"
#include "ledger/sql.h"
#include "ledger/state.h"
#include "ledger/store.h"
#include "ledger/wake.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MARK_INTERVAL SECOND
#define LONGEST_LINGER SECOND /* With no progress: a stage may be holding its output back. */
#define LONGEST_STANDBY (30 * SECOND)

enum { BATCH_BYTES = 64 * 1024, POLL_MILLISECONDS = 20 };

struct feed {
    struct ledger *ledger;
    const struct feed_options *options;
    struct claim lock;
    int bell;  /* Readable when the ledger has news. */
    int owner; /* Readable when the owner has ended. */
    bool owner_gone;

    int64_t position; /* Everything up to here is printed. */
    int64_t last_fed; /* The last record that was. */
    int64_t marked;   /* What the last mark said, and when. */
    int64_t marked_at;
    struct buffer output;
};

static bool should_stop(struct feed *feed) {
    struct pollfd owner = {.fd = feed->owner, .events = POLLIN};
    if (feed->options->owner > 0 && !feed->owner_gone)
        feed->owner_gone =
            feed->owner >= 0 ? poll(&owner, 1, 0) > 0 : kill(feed->options->owner, 0) != 0;
    return feed->owner_gone || stop_requested();
}

static void start_listening(struct feed *feed) {
    struct error ignored;
    AUTO_CLOSE int created =
        state_open(ledger_folder(feed->ledger), STATE_BELL, O_RDONLY, &ignored);
    AUTO_FREE char *path = path_from(ledger_folder(feed->ledger), STATE_BELL);
    feed->bell = created >= 0 ? inotify_init1(IN_CLOEXEC | IN_NONBLOCK) : -1;
    if (feed->bell >= 0 && inotify_add_watch(feed->bell, path, IN_MODIFY) < 0)
        close_descriptor(&feed->bell);
}

static void await_news(const struct feed *feed, int64_t longest) {
    struct pollfd waits[] = {{.fd = feed->bell, .events = POLLIN},
                             {.fd = feed->owner, .events = POLLIN}};
    if (feed->bell < 0 && longest > POLL_MILLISECONDS)
        longest = POLL_MILLISECONDS;
    stop_poll(waits, COUNT(waits), longest > 0 ? longest : 0);
    char events[4096];
    while (feed->bell >= 0 && read(feed->bell, events, sizeof events) > 0)
        continue;
}

static bool flush(struct feed *feed, struct error *error) {
    if (!write_fully(STDOUT_FILENO, feed->output.data, feed->output.length)) {
        if (errno == EPIPE)
            stop_by_signal(SIGPIPE);
        return fail(error, EX_IOERR, "cannot write the output: %s", strerror(errno));
    }
    buffer_clear(&feed->output);
    return true;
}

static bool mark(struct feed *feed, enum mark_type type, struct error *error) {
    feed->marked = feed->position;
    feed->marked_at = clock_elapsed();
    return cursor_add_mark(feed->ledger, &feed->output, feed->options->cursor, feed->position, type,
                           error) &&
           flush(feed, error);
}

/* The snapshot ends before anything is written, so a slow reader pins nothing in the ledger. */
static bool gather_batch(struct feed *feed, int64_t head, struct error *error) {
    AUTO_ROWS rows = sql_query(feed->ledger,
                               "SELECT position, line FROM records JOIN contents USING (position)"
                               " WHERE position > ? AND position <= ? AND fed ORDER BY position",
                               "ii", feed->position, head);
    while (feed->output.length < BATCH_BYTES) {
        if (!rows_next(&rows)) {
            feed->position = head;
            break;
        }
        size_t length;
        const char *line = rows_bytes(&rows, 1, &length);
        buffer_add(&feed->output, line, length);
        buffer_add_byte(&feed->output, '\n');
        feed->position = feed->last_fed = rows_integer(&rows, 0);
    }
    return rows_end(&rows, error);
}

/*
 * Prints up to the present head. Marks on the way keep a long backlog's progress through a crash.
 */
static bool catch_up(struct feed *feed, struct error *error) {
    int64_t head;
    if (!store_head(feed->ledger, &head, error))
        return false;
    while (feed->position < head && !should_stop(feed)) {
        if (!gather_batch(feed, head, error) || !flush(feed, error))
            return false;
        if (feed->options->cursor != NULL && clock_elapsed() - feed->marked_at >= MARK_INTERVAL &&
            !mark(feed, feed->position < head ? MARK_BEHIND : MARK_CAUGHT_UP, error))
            return false;
    }
    return true;
}

static bool follow(struct feed *feed, struct error *error) {
    for (bool first = true; !should_stop(feed); first = false) {
        if (!catch_up(feed, error))
            return false;
        if ((first || clock_elapsed() - feed->marked_at >= MARK_INTERVAL) &&
            !mark(feed, MARK_CAUGHT_UP, error))
            return false;
        await_news(feed, feed->marked_at + MARK_INTERVAL - clock_elapsed());
    }
    return true;
}

/*
 * While its records are on their way, this feed takes the new ones too, so a storm is one pipeline.
 */
static bool linger(struct feed *feed, struct error *error) {
    int64_t cursor = -1, progress_at = clock_elapsed();
    for (;;) {
        const int64_t cursor_before = cursor, fed_before = feed->last_fed;
        if (!catch_up(feed, error) ||
            !cursor_read(feed->ledger, feed->options->cursor, &cursor, error))
            return false;
        if (cursor != cursor_before || feed->last_fed != fed_before)
            progress_at = clock_elapsed();
        const int64_t patience = progress_at + LONGEST_LINGER - clock_elapsed();
        if (cursor >= feed->last_fed || patience <= 0 || should_stop(feed))
            return true;
        if (feed->marked < feed->last_fed && cursor >= feed->marked &&
            !mark(feed, MARK_CAUGHT_UP, error))
            return false;
        await_news(feed, patience);
    }
}

/* Takes the run lock if it is free, and goes on from the cursor if that is further than we are. */
static bool try_lock(struct feed *feed, struct error *error) {
    const char *name = feed->options->cursor;
    if (!claim_try(&feed->lock, ledger_folder(feed->ledger), FEED_CLAIM, name, error))
        return false;
    if (claim_held(&feed->lock) && text_is(name, RUN_CURSOR))
        wake_arrived(feed->ledger);
    int64_t cursor;
    if (!cursor_read(feed->ledger, name, &cursor, error))
        return false;
    if (cursor > feed->position)
        feed->position = feed->marked = cursor;
    return true;
}

static bool has_work_between(struct feed *feed, int64_t after, int64_t last, bool *found,
                             struct error *error) {
    AUTO_ROWS rows = sql_query(
        feed->ledger, "SELECT 1 FROM records WHERE position > ? AND position <= ? AND fed LIMIT 1",
        "ii", after, last);
    *found = rows_next(&rows);
    return rows_end(&rows, error);
}

/* Waits for the lock, or (unless following) until its holder has done all that we came to do. */
static bool stand_by(struct feed *feed, struct error *error) {
    int64_t head, progress_at = clock_elapsed();
    if (!store_head(feed->ledger, &head, error))
        return false;
    for (bool wanted = true; !should_stop(feed); await_news(feed, POLL_MILLISECONDS)) {
        const int64_t before = feed->position;
        if (!try_lock(feed, error) || !has_work_between(feed, feed->position, head, &wanted, error))
            return false;
        if (claim_held(&feed->lock) || (!wanted && !feed->options->follow))
            break;
        if (feed->position > before)
            progress_at = clock_elapsed();
        if (!feed->options->follow && clock_elapsed() - progress_at > LONGEST_STANDBY)
            return fail(error, EX_TEMPFAIL, "another feed holds the cursor \"%s\" and is stuck",
                        feed->options->cursor);
    }
    return true;
}

static bool feed_cursor(struct feed *feed, struct error *error) {
    if (!stand_by(feed, error))
        return false;
    const struct feed_options *options = feed->options;
    while (claim_held(&feed->lock)) {
        bool more;
        if (!(options->follow ? follow : options->linger ? linger : catch_up)(feed, error))
            return false;
        claim_release(&feed->lock);
        if (!has_work_between(feed, feed->position, INT64_MAX, &more, error) ||
            (more && !should_stop(feed) && !try_lock(feed, error)))
            return false;
    }
    return true;
}

bool feed_run(struct ledger *ledger, const struct feed_options *options, struct error *error) {
    struct feed feed = {.ledger = ledger,
                        .options = options,
                        .lock = CLAIM_NONE,
                        .bell = -1,
                        .owner = -1,
                        .marked_at = clock_elapsed()};
    stop_catch();
    if (options->follow || options->linger)
        start_listening(&feed);
    if (options->owner > 0)
        feed.owner = (int)syscall(SYS_pidfd_open, options->owner, 0);
    const bool fed = (options->cursor != NULL ? feed_cursor
                      : options->follow       ? follow
                                              : catch_up)(&feed, error) &&
                     mark(&feed, MARK_LAST, error);
    claim_release(&feed.lock);
    close_descriptor(&feed.bell);
    close_descriptor(&feed.owner);
    buffer_release(&feed.output);
    return fed;
}
