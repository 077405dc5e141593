/* Compiles the policy of calls.c to BPF. The kernel's cost grows with its length, so it is short.
 */
#include "sandbox/seccomp.h"

#include "sandbox/calls.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Once the keeper has a call, a signal does not make the caller repeat it. From Linux 5.19. */
enum { WAIT_KILLABLE = 1 << 5 };

#ifdef CALLS_ARCHITECTURE

/* Calls from this number on are new enough that a libc falls back when told they do not exist. */
enum { FIRST_NEW_CALL = 424, CALL_NUMBERS = 512 };

static void add(struct buffer *filter, uint16_t code, uint32_t operand, size_t if_true,
                size_t if_false) {
    const struct sock_filter instruction = {code, (uint8_t)if_true, (uint8_t)if_false, operand};
    buffer_add(filter, &instruction, sizeof instruction);
}

static void load(struct buffer *filter, size_t offset) {
    add(filter, BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset, 0, 0);
}

static void answer(struct buffer *filter, uint32_t action) {
    add(filter, BPF_RET | BPF_K, action, 0, 0);
}

/* One test for each run of neighbouring numbers, all of which jump to one answer. */
static void add_allowed(struct buffer *filter) {
    bool allowed[CALL_NUMBERS + 1] = {0};
    for (size_t i = 0; i < calls_allowed_count; i++)
        allowed[calls_allowed[i]] = true;
    uint32_t edges[CALL_NUMBERS];
    size_t count = 0;
    for (uint32_t call = 1; call <= CALL_NUMBERS; call++) {
        if (allowed[call] != allowed[call - 1])
            edges[count++] = call;
    }
    for (size_t i = 0; i < count; i++) {
        const size_t to_answer = count - i - 1, beyond = to_answer + 1;
        add(filter, BPF_JMP | BPF_JGE | BPF_K, edges[i], i + 1 < count ? 0 : beyond,
            allowed[edges[i] - 1] ? to_answer : beyond);
    }
    answer(filter, SECCOMP_RET_ALLOW);
}

static size_t length_of(const struct condition *condition) {
    return condition->mask == 0 ? 0 : condition->mask == ~0U ? 2 : 3;
}

static void add_rule(struct buffer *filter, const struct call_rule *rule) {
    size_t left = 0;
    for (size_t i = 0; i < COUNT(rule->conditions); i++)
        left += length_of(&rule->conditions[i]);
    const bool conditional = left > 0;
    add(filter, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)rule->call, 0, left + 1 + conditional);
    for (const struct condition *condition = rule->conditions; left > 0; condition++) {
        left -= length_of(condition);
        load(filter, offsetof(struct seccomp_data, args) + condition->argument * sizeof(uint64_t));
        if (condition->mask != ~0U)
            add(filter, BPF_ALU | BPF_AND | BPF_K, condition->mask, 0, 0);
        add(filter, BPF_JMP | BPF_JEQ | BPF_K, condition->value, 0, left + 1);
    }
    answer(filter, rule->action);
    if (conditional)
        load(filter, offsetof(struct seccomp_data, nr));
}

bool seccomp_build(struct buffer *filter, unsigned features, struct error *error) {
    (void)error;
    load(filter, offsetof(struct seccomp_data, arch));
    add(filter, BPF_JMP | BPF_JEQ | BPF_K, CALLS_ARCHITECTURE, 1, 0);
    answer(filter, SECCOMP_RET_KILL_PROCESS);

    load(filter, offsetof(struct seccomp_data, nr));
    add_allowed(filter);
    for (size_t i = 0; i < call_rule_count; i++) {
        if ((call_rules[i].needs & ~features) == 0)
            add_rule(filter, &call_rules[i]);
    }
    add(filter, BPF_JMP | BPF_JGE | BPF_K, FIRST_NEW_CALL, 0, 1);
    answer(filter, SECCOMP_RET_ERRNO | ENOSYS);
    answer(filter, SECCOMP_RET_ERRNO | EPERM);
    return true;
}

#else

bool seccomp_build(struct buffer *filter, unsigned features, struct error *error) {
    (void)filter;
    (void)features;
    return fail(error, EX_UNAVAILABLE,
                "the sandbox knows the system calls of x86-64 and arm64 only");
}

#endif

bool seccomp_enter(const struct buffer *filter, int *listener) {
    const struct sock_fprog program = {
        .len = (unsigned short)(filter->length / sizeof(struct sock_filter)),
        .filter = (struct sock_filter *)(void *)filter->data};
    const unsigned long listening = SECCOMP_FILTER_FLAG_NEW_LISTENER;
    *listener =
        (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, listening | WAIT_KILLABLE, &program);
    if (*listener < 0 && errno == EINVAL)
        *listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, listening, &program);
    /* A process has one listener at most, and some container managers have taken it. */
    return *listener >= 0 ||
           (errno == EBUSY && syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program) == 0);
}
