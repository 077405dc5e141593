#include "snapshot/census.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/user.h"
#include "snapshot/proc.h"
#include "snapshot/row.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define TIME_LIMIT (20 * SECOND)

/* The words of /proc/PID/stat, counted from the state. */
enum { PARENT = 1, THREADS = 17, START = 19, RESIDENT = 21 };
enum { GROWTH = 256 };

/* Reading the command line of a process that is stuck in the kernel can stick the reader too. */
static char *command_of(const struct member *member) {
    return member->state == 'D' ? xstrdup("") : proc_read("/proc/%d/cmdline", member->pid);
}

/* Two scripts are two programs, though one interpreter runs both. */
static char *program_of(const struct member *member) {
    AUTO_FREE char *stem = xstrndup(member->name, strcspn(member->name, "0123456789"));
    AUTO_FREE char *command =
        text_among(stem, "python perl ruby node java php sh bash dash awk mawk gawk dotnet")
            ? command_of(member)
            : xstrdup("");
    return xformat("%s %.200s", member->name, command);
}

static void add_member(struct census *census, pid_t pid) {
    AUTO_FREE char *stat = proc_read("/proc/%d/stat", pid);
    AUTO_FREE char *status = proc_read("/proc/%d/status", pid);
    const char *fields = proc_after_name(stat), *open = strchr(stat, '(');
    if (*fields == '\0' || open == NULL || *status == '\0')
        return;
    if (census->count % GROWTH == 0)
        census->members = xresize(census->members, census->count + GROWTH, sizeof *census->members);
    census->members[census->count++] =
        (struct member){.pid = pid,
                        .parent = (pid_t)proc_word(fields, PARENT),
                        .uid = (uid_t)proc_number(status, "Uid:"),
                        .state = *fields,
                        .name = xstrndup(open + 1, (size_t)(fields - open) - strlen("() ")),
                        .threads = proc_word(fields, THREADS),
                        .memory = proc_word(fields, RESIDENT) * sysconf(_SC_PAGESIZE),
                        .start_ticks = proc_word(fields, START)};
    struct member *added = &census->members[census->count - 1];
    added->program = program_of(added);
}

void member_end_row(const struct member *member, struct buffer *out) {
    AUTO_FREE char *user = user_name(member->uid);
    AUTO_FREE char *command = command_of(member);
    buffer_printf(out, " pid=%d", member->pid);
    row_add_word(out, "user", user);
    row_add_word(out, "name", member->name);
    row_end(out, "command", *command != '\0' ? command : member->name);
}

static bool is_late(struct census *census) {
    census->late = census->late || clock_elapsed() > census->deadline;
    return census->late;
}

void census_visit(struct census *census, struct member *member,
                  void (*visit)(const struct descriptor *, void *context), void *context) {
    AUTO_FREE char *path = xformat("/proc/%d/fd", member->pid);
    DIR *folder = opendir(path);
    member->open = 0;
    if (folder == NULL) {
        /* Kernel threads and zombies have no memory, and no descriptors to hide. */
        member->hidden = errno == EACCES && member->memory > 0;
        struct stat status; /* Since Linux 6.2 its size is the count, for anyone to see. */
        member->open = stat(path, &status) == 0 ? status.st_size : 0;
        return;
    }
    for (const struct dirent *entry; !is_late(census) && (entry = readdir(folder)) != NULL;) {
        if (entry->d_name[0] == '.')
            continue;
        member->open++;
        char link[PATH_MAX];
        const ssize_t length = readlinkat(dirfd(folder), entry->d_name, link, sizeof link - 1);
        if (length < 0) {
            member->hidden = member->hidden || errno == EACCES;
            continue;
        }
        link[length] = '\0';
        visit(&(struct descriptor){member, dirfd(folder), entry->d_name, link}, context);
    }
    closedir(folder);
}

void census_read_network(struct census *census) {
    if (!census->has_network)
        network_read(&census->network);
    census->has_network = true;
}

static void choose_by_descriptor(const struct descriptor *descriptor, void *context) {
    const struct census *census = context;
    const struct socket_entry *socket = network_find(&census->network, descriptor->link);
    const char *path = socket != NULL && socket->path != NULL ? socket->path : descriptor->link;
    if (census->port > 0 ? socket != NULL && socket->local.port == census->port
                         : path_within(path, census->focus))
        descriptor->holder->chosen = true;
}

static int64_t whole_number(const char *text) {
    return text[strspn(text, "0123456789")] == '\0' ? strtoll(text, NULL, 10) : 0;
}

static void choose(struct census *census, struct member *member) {
    const char *focus = census->focus;
    if (*focus == '\0' || census->port > 0) {
        member->chosen = *focus == '\0' || member->pid == whole_number(focus);
    } else {
        AUTO_FREE char *command = command_of(member);
        member->chosen =
            strcasestr(member->name, focus) != NULL || strcasestr(command, focus) != NULL;
    }
    if (!member->chosen && (census->port > 0 || *focus == '/')) {
        census_read_network(census);
        census_visit(census, member, choose_by_descriptor, census);
    }
}

void census_take(struct census *census, const char *focus) {
    census->focus = focus;
    census->port = whole_number(focus + (*focus == ':'));
    census->deadline = clock_elapsed() + TIME_LIMIT;
    DIR *folder = opendir("/proc");
    if (folder == NULL)
        return;
    for (const struct dirent *entry; !is_late(census) && (entry = readdir(folder)) != NULL;) {
        const pid_t pid = (pid_t)whole_number(entry->d_name);
        if (pid > 0 && pid != getpid())
            add_member(census, pid);
    }
    closedir(folder);
    for (size_t i = 0; i < census->count; i++)
        choose(census, &census->members[i]);
}

void census_release(struct census *census) {
    for (size_t i = 0; i < census->count; i++) {
        free(census->members[i].name);
        free(census->members[i].program);
    }
    free(census->members);
    network_release(&census->network);
}

void census_sort(struct census *census, int (*order)(const void *, const void *)) {
    if (census->count > 0)
        qsort(census->members, census->count, sizeof *census->members, order);
}

void census_tell_gaps(const struct census *census, struct buffer *errors) {
    int64_t hidden = 0;
    for (size_t i = 0; i < census->count; i++)
        hidden += census->members[i].hidden;
    if (access("/proc/1/stat", R_OK) != 0)
        buffer_add_text(errors, "Other users' processes are hidden: join the group in /proc's gid= "
                                "mount option, or set ProtectProc=default. ");
    if (hidden > 0) /* A forced command has no unit that could give it capabilities. */
        buffer_printf(errors, "The descriptors of %lld process%s are closed to this user%s. ",
                      (long long)hidden, hidden == 1 ? "" : "es",
                      getenv("SSH_ORIGINAL_COMMAND") != NULL
                          ? ", and no setting opens them over SSH"
                          : ": give hook-probe AmbientCapabilities=CAP_DAC_READ_SEARCH "
                            "CAP_SYS_PTRACE");
    if (census->network.unreadable)
        buffer_add_text(errors, "/proc/net is hidden: set ProcSubset=all. ");
    if (census->network.skipped > 0)
        buffer_printf(errors, "%zu connections were not counted. ", census->network.skipped);
    if (census->late)
        buffer_printf(errors, "It stopped short after %s. ", duration_format(TIME_LIMIT).text);
    if (errors->length > 0)
        errors->data[errors->length - 1] = '\n';
}
