/* Who uses the CPUs and the memory. The processes of a program are also added up. */
#include "base/clock.h"
#include "base/text.h"
#include "snapshot/parts.h"
#include "snapshot/proc.h"
#include "snapshot/row.h"

#include <dirent.h>
#include <poll.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { INTERVAL = 300, MOST_PROGRAMS = 6, MOST_RANKED = 6, MOST_CHOSEN = 30 };

/* The words of the first line of /proc/stat. */
enum { FIRST_TIME = 1, IDLE = 4, IOWAIT = 5, STEAL = 8 };

/* In /proc/PID/stat, counted from the state: each is time in user mode, then in the kernel. */
enum { OWN_TIME = 11, CHILD_TIME = 13 };

struct program {
    const struct member *largest, *busiest;
    int64_t processes, cpu, active, memory;
};

static bool is_active(char state) {
    return state == 'R' || state == 'D';
}

/* The load counts threads that run, wait for a CPU or wait for a device. */
static int64_t count_active(const struct member *member) {
    AUTO_FREE char *path = xformat("/proc/%d/task", member->pid);
    DIR *folder = opendir(path);
    if (folder == NULL)
        return 0;
    int64_t active = 0;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (entry->d_name[0] == '.')
            continue;
        AUTO_FREE char *stat = proc_read("%s/%s/stat", path, entry->d_name);
        active += is_active(*proc_after_name(stat));
    }
    closedir(folder);
    return active;
}

static int64_t ticks_at(const char *fields, int index) {
    return proc_word(fields, index) + proc_word(fields, index + 1);
}

static void measure(struct census *census) {
    const int64_t start = clock_elapsed();
    for (size_t i = 0; i < census->count; i++) {
        AUTO_FREE char *stat = proc_read("/proc/%d/stat", census->members[i].pid);
        census->members[i].ticks = ticks_at(proc_after_name(stat), OWN_TIME);
        census->members[i].child_ticks = ticks_at(proc_after_name(stat), CHILD_TIME);
    }
    poll(NULL, 0, INTERVAL);
    const int64_t ticks = (clock_elapsed() - start) * sysconf(_SC_CLK_TCK) / SECOND;
    for (size_t i = 0; i < census->count; i++) {
        struct member *member = &census->members[i];
        AUTO_FREE char *stat = proc_read("/proc/%d/stat", member->pid);
        const char *fields = proc_after_name(stat);
        /* Children too brief to be seen count for their parent; a long one's whole life does not.
         */
        const int64_t reaped = ticks_at(fields, CHILD_TIME) - member->child_ticks;
        const int64_t used =
            ticks_at(fields, OWN_TIME) - member->ticks + (reaped <= 2 * ticks ? reaped : 0);
        member->cpu = used > 0 ? row_percent(used, ticks) : 0;
        member->active = is_active(*fields);
    }
    for (size_t i = 0; i < census->count && clock_elapsed() < census->deadline; i++) {
        if (census->members[i].threads > 1)
            census->members[i].active = count_active(&census->members[i]);
    }
}

static void add_cpus(const char *before, const char *after, struct buffer *out) {
    int64_t spent[STEAL + 1], all = 0;
    for (int i = FIRST_TIME; i <= STEAL; i++) {
        spent[i] = proc_word(after, i) - proc_word(before, i);
        all += spent[i];
    }
    double load[3] = {0};
    getloadavg(load, COUNT(load));
    buffer_printf(out,
                  "cpus count=%ld busy=%lld%% iowait=%lld%% steal=%lld%% load=%.2f,%.2f,%.2f\n",
                  sysconf(_SC_NPROCESSORS_ONLN),
                  (long long)row_percent(all - spent[IDLE] - spent[IOWAIT] - spent[STEAL], all),
                  (long long)row_percent(spent[IOWAIT], all),
                  (long long)row_percent(spent[STEAL], all), load[0], load[1], load[2]);
}

static void add_memory(const struct census *census, struct buffer *out) {
    AUTO_FREE char *info = proc_read("/proc/meminfo");
    const int64_t total = proc_number(info, "MemTotal:") * 1024;
    const int64_t available = proc_number(info, "MemAvailable:") * 1024;
    int64_t resident = 0, zombies = 0;
    for (size_t i = 0; i < census->count; i++) {
        resident += census->members[i].memory;
        zombies += census->members[i].state == 'Z';
    }
    buffer_printf(out, "memory used=%lld%%", (long long)row_percent(total - available, total));
    row_add_size(out, "total", total);
    row_add_size(out, "available", available);
    row_add_size(out, "processes", resident);
    row_add_size(out, "shared", proc_number(info, "Shmem:") * 1024);
    row_add_size(out, "kernel", proc_number(info, "SUnreclaim:") * 1024);
    row_add_size(out, "swapped",
                 (proc_number(info, "SwapTotal:") - proc_number(info, "SwapFree:")) * 1024);
    buffer_printf(out, "\nprocesses count=%zu zombies=%lld\n", census->count, (long long)zombies);
}

static int by_memory(const void *first, const void *second) {
    const struct member *a = first, *b = second;
    return greater_first(a->memory, b->memory);
}

static int by_program(const void *first, const void *second) {
    const struct member *a = first, *b = second;
    const int order = strcmp(a->program, b->program);
    return order != 0 ? order : by_memory(a, b);
}

/* A thread that waits for its turn weighs as much as one that has a CPU to itself. */
static int64_t demand(int64_t cpu, int64_t active) {
    return cpu + 100 * active;
}

static int by_demand(const void *first, const void *second) {
    const struct member *a = first, *b = second;
    return greater_first(demand(a->cpu, a->active), demand(b->cpu, b->active));
}

static int programs_by_demand(const void *first, const void *second) {
    const struct program *a = first, *b = second;
    return greater_first(demand(a->cpu, a->active), demand(b->cpu, b->active));
}

static int programs_by_memory(const void *first, const void *second) {
    const struct program *a = first, *b = second;
    return greater_first(a->memory, b->memory);
}

static void add_program(const char *kind, const struct program *program,
                        const struct member *leader, struct buffer *out) {
    buffer_printf(out, "%s processes=%lld active=%lld cpu=%lld%%", kind,
                  (long long)program->processes, (long long)program->active,
                  (long long)program->cpu);
    row_add_size(out, "memory", program->memory);
    member_end_row(leader, out);
}

static void add_programs(struct census *census, struct buffer *out) {
    AUTO_FREE struct program *programs = xalloc(census->count + 1, sizeof *programs);
    size_t count = 0;
    census_sort(census, by_program);
    for (size_t i = 0; i < census->count; i++) {
        const struct member *member = &census->members[i];
        if (!member->chosen)
            continue;
        if (count == 0 || !text_is(programs[count - 1].largest->program, member->program))
            programs[count++] = (struct program){.largest = member, .busiest = member};
        struct program *program = &programs[count - 1];
        if (by_demand(member, program->busiest) < 0)
            program->busiest = member;
        program->processes++;
        program->cpu += member->cpu;
        program->active += member->active;
        program->memory += member->memory;
    }
    qsort(programs, count, sizeof *programs, programs_by_demand);
    for (size_t i = 0; i < count && i < MOST_PROGRAMS; i++) {
        if (demand(programs[i].cpu, programs[i].active) > 0)
            add_program("busiest", &programs[i], programs[i].busiest, out);
    }
    qsort(programs, count, sizeof *programs, programs_by_memory);
    for (size_t i = 0; i < count && i < MOST_PROGRAMS; i++)
        add_program("largest", &programs[i], programs[i].largest, out);
}

static void add_process(const struct member *member, int64_t booted, struct buffer *out) {
    const int64_t started = booted + member->start_ticks * SECOND / sysconf(_SC_CLK_TCK);
    buffer_printf(out, "process state=%c active=%lld cpu=%lld%%", member->state,
                  (long long)member->active, (long long)member->cpu);
    row_add_size(out, "memory", member->memory);
    buffer_printf(out, " threads=%lld started=%s parent=%d", (long long)member->threads,
                  time_format(started).text, member->parent);
    member_end_row(member, out);
}

/* Shows the busy and the stopped, and then the largest of the rest. */
static void add_processes(struct census *census, struct buffer *out) {
    struct timespec now, up;
    clock_gettime(CLOCK_REALTIME, &now);
    clock_gettime(CLOCK_BOOTTIME, &up);
    const int64_t booted = (now.tv_sec - up.tv_sec) * SECOND;
    const size_t most = *census->focus != '\0' ? MOST_CHOSEN : 2 * MOST_RANKED;
    size_t shown = 0, left = 0;
    census_sort(census, by_demand);
    for (size_t i = 0; i < census->count && shown < most / 2; i++) {
        struct member *member = &census->members[i];
        if (member->chosen && (demand(member->cpu, member->active) > 0 || member->state == 'T')) {
            add_process(member, booted, out);
            member->chosen = false;
            shown++;
        }
    }
    census_sort(census, by_memory);
    for (size_t i = 0; i < census->count; i++) {
        if (census->members[i].chosen && shown + left++ < most)
            add_process(&census->members[i], booted, out);
    }
    row_add_omitted(out, "process", shown + left, most);
    if (shown + left == 0)
        buffer_add_text(out, "none of=process\n");
}

void snapshot_processes(struct census *census, struct buffer *out) {
    AUTO_FREE char *before = proc_read("/proc/stat");
    measure(census);
    AUTO_FREE char *after = proc_read("/proc/stat");
    add_cpus(before, after, out);
    add_memory(census, out);
    add_programs(census, out);
    add_processes(census, out);
}
