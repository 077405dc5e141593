/* Who is near a limit on descriptors, what those lead to, and which deleted files are still open.
 */
#include "base/file.h"
#include "base/text.h"
#include "snapshot/parts.h"
#include "snapshot/proc.h"
#include "snapshot/row.h"
#include "snapshot/tally.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#define DELETED " (deleted)"

enum { MOST_HOLDERS = 6, MOST_TARGETS = 3, MOST_FOCUSED_TARGETS = 12, MOST_DELETED = 8 };

struct deleted {
    struct member holder; /* A copy, which borrows the name. */
    struct statx status;
    int64_t number;
    char *path;
};

struct search {
    const char *folder; /* The focus, if that is a path that exists. */
    struct statx folder_status;
    struct deleted largest[MOST_DELETED + 1];
    size_t count;
    json_t *seen; /* Device and inode: a file is counted once, however many hold it. */
    int64_t bytes;
};

/* Without DONT_SYNC, a dead network file system would hang the snapshot. */
static bool look_at(int folder, const char *path, struct statx *status) {
    return statx(folder, path, AT_STATX_DONT_SYNC, STATX_BASIC_STATS | STATX_MNT_ID, status) == 0;
}

static int64_t space_of(const struct statx *status) {
    return (int64_t)status->stx_blocks * 512;
}

/* A process in a container knows the file by another path, so a mount point goes by its device. */
static bool takes_space_in(const struct search *search, const char *path,
                           const struct statx *file) {
    const struct statx *folder = &search->folder_status;
    const bool same_device = file->stx_dev_major == folder->stx_dev_major &&
                             file->stx_dev_minor == folder->stx_dev_minor;
    if (path_within(path, search->folder))
        return same_device || file->stx_mnt_id == folder->stx_mnt_id;
    return same_device && (folder->stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

static void keep_if_large(struct search *search, struct deleted file) {
    size_t place = search->count++;
    for (; place > 0 && space_of(&search->largest[place - 1].status) < space_of(&file.status);
         place--)
        search->largest[place] = search->largest[place - 1];
    search->largest[place] = file;
    if (search->count > MOST_DELETED)
        free(search->largest[--search->count].path);
}

static void note_deleted(const struct descriptor *descriptor, void *context) {
    struct search *search = context;
    const char *link = descriptor->link;
    struct statx status;
    /* The count of links tells a deleted file from one that is only named so. */
    if (!text_ends(link, DELETED) || text_starts(link, "/memfd:") ||
        !look_at(descriptor->folder, descriptor->number, &status) || !S_ISREG(status.stx_mode) ||
        status.stx_nlink > 0 || status.stx_blocks == 0 ||
        (search->folder != NULL && !takes_space_in(search, link, &status)))
        return;
    AUTO_FREE char *key = xformat("%u:%u:%llu", status.stx_dev_major, status.stx_dev_minor,
                                  (unsigned long long)status.stx_ino);
    if (json_object_get(search->seen, key) != NULL)
        return;
    json_object_set_new(search->seen, key, json_true());
    search->bytes += space_of(&status);
    keep_if_large(search, (struct deleted){.holder = *descriptor->holder,
                                           .status = status,
                                           .number = strtoll(descriptor->number, NULL, 10),
                                           .path = xstrndup(link, strlen(link) - strlen(DELETED))});
}

static void add_deleted(const struct search *search, struct buffer *out) {
    buffer_printf(out, "unlinked files=%zu", json_object_size(search->seen));
    row_add_size(out, "size", search->bytes);
    buffer_add_byte(out, '\n');
    for (size_t i = 0; i < search->count; i++) {
        const struct deleted *file = &search->largest[i];
        buffer_add_text(out, "deleted");
        row_add_size(out, "size", space_of(&file->status));
        buffer_printf(out, " fd=%lld pid=%d", (long long)file->number, file->holder.pid);
        row_add_word(out, "name", file->holder.name);
        row_end(out, "path", file->path);
    }
}

struct targets {
    const struct network *network;
    json_t *exact, *folders;
};

static char *describe_socket(const struct socket_entry *socket) {
    if (socket == NULL)
        return xstrdup("socket");
    if (socket->path != NULL)
        return xformat("unix socket listening on %s", socket->path);
    if (socket->listens)
        return xformat("%s socket listening on port %d", socket->protocol, socket->local.port);
    /* One end's port is drawn at random, and the lower is likelier to be the service's. */
    if (socket->local.port < socket->remote.port)
        return xformat("%s %s on local port %d", socket->protocol, socket->state,
                       socket->local.port);
    return xformat("%s %s to %s port %d", socket->protocol, socket->state,
                   network_address(socket, &socket->remote).text, socket->remote.port);
}

static void note_target(const struct descriptor *descriptor, void *context) {
    const struct targets *targets = context;
    const char *link = descriptor->link;
    AUTO_FREE char *what = text_starts(link, "socket:")
                               ? describe_socket(network_find(targets->network, link))
                               : xstrdup(text_starts(link, "pipe:") ? "pipe" : link);
    tally_add(targets->exact, what);
    if (*link == '/') {
        AUTO_FREE char *folder = path_folder(link);
        tally_add(targets->folders, folder);
    }
}

static void add_target(const char *kind, const struct member *member, int64_t count,
                       const char *what, struct buffer *out) {
    buffer_printf(out, "%s count=%lld pid=%d", kind, (long long)count, member->pid);
    row_end(out, "what", what);
}

static void add_holder(struct census *census, struct member *member, struct buffer *out) {
    buffer_printf(out, "holder used=%lld%% open=%lld limit=%lld",
                  (long long)row_percent(member->open, member->limit), (long long)member->open,
                  (long long)member->limit);
    member_end_row(member, out);
    json_auto_t *exact = json_object();
    json_auto_t *folders = json_object();
    census_visit(census, member, note_target, &(struct targets){&census->network, exact, folders});

    const int most = *census->focus != '\0' ? MOST_FOCUSED_TARGETS : MOST_TARGETS;
    int64_t in_folder, count;
    AUTO_FREE char *folder = tally_take(folders, &in_folder);
    for (int i = 0; i < most; i++) {
        AUTO_FREE char *what = tally_take(exact, &count);
        /* A leak of many files, each open once, shows only in their folder. */
        if (i == 0 && folder != NULL && in_folder > 2 * count)
            add_target("folder", member, in_folder, folder, out);
        if (what != NULL)
            add_target("target", member, count, what, out);
    }
}

static int by_use(const void *first, const void *second) {
    const struct member *a = first, *b = second;
    const int order = greater_first(row_percent(a->open, a->limit), row_percent(b->open, b->limit));
    return order != 0 ? order : greater_first(a->open, b->open);
}

static void add_holders(struct census *census, struct buffer *out) {
    size_t count = 0;
    struct member *most = NULL;
    census_read_network(census);
    census_sort(census, by_use);
    for (size_t i = 0; i < census->count; i++) {
        struct member *member = &census->members[i];
        if (!member->chosen || member->open == 0)
            continue;
        if (count++ < MOST_HOLDERS)
            add_holder(census, member, out);
        else if (member->open > (most != NULL ? most : census->members)->open)
            most = member;
    }
    /* With a high limit of its own, it may still be the one that exhausts the host's. */
    if (most != NULL)
        add_holder(census, most, out);
    row_add_omitted(out, "holder", count, MOST_HOLDERS + (most != NULL));
    if (count == 0)
        buffer_add_text(out, "none of=holder\n");
}

void snapshot_descriptors(struct census *census, struct buffer *out) {
    json_auto_t *seen = json_object();
    struct search search = {.seen = seen};
    AUTO_FREE char *resolved = *census->focus == '/' ? path_absolute(census->focus) : NULL;
    if (resolved != NULL && look_at(AT_FDCWD, resolved, &search.folder_status))
        search.folder = resolved;
    for (size_t i = 0; i < census->count; i++) {
        struct member *member = &census->members[i];
        if (!member->chosen && search.folder == NULL)
            continue;
        AUTO_FREE char *limits = proc_read("/proc/%d/limits", member->pid);
        member->limit = proc_number(limits, "Max open files");
        census_visit(census, member, note_deleted, &search);
    }
    AUTO_FREE char *files = proc_read("/proc/sys/fs/file-nr");
    buffer_printf(out, "files used=%lld%% open=%lld limit=%lld\n",
                  (long long)row_percent(proc_word(files, 0), proc_word(files, 2)),
                  (long long)proc_word(files, 0), (long long)proc_word(files, 2));
    add_deleted(&search, out);
    add_holders(census, out);
    for (size_t i = 0; i < search.count; i++)
        free(search.largest[i].path);
}
