/* The policy that seccomp.c compiles. For lib/sandbox alone. */
#pragma once

#include <linux/audit.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__) && !defined(__ILP32__)
#define CALLS_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
#define CALLS_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

/* The low 32 bits of an argument, under a mask, have a value. A mask of 0 is no condition. */
struct condition {
    unsigned argument;
    uint32_t mask;
    uint32_t value;
};

struct call_rule {
    int call;
    uint32_t action;
    unsigned needs; /* The features without which the rule is left out. */
    struct condition conditions[3];
};

/* Allowed whatever their arguments. */
extern const int calls_allowed[];
extern const size_t calls_allowed_count;

/* For the others the first rule that matches wins, and with none the call fails. */
extern const struct call_rule call_rules[];
extern const size_t call_rule_count;
