/*
 * Answers the calls that seccomp cannot judge, since their meaning lies behind a pointer or an id.
 * A caller could change its memory or its descriptors once they were checked, so such a call is
 * never let through: the keeper makes it, on copies. For lib/sandbox alone.
 */
#pragma once

#include "sandbox/openings.h"
#include "sandbox/scratch.h"

#include <linux/seccomp.h>

struct broker {
    int listener;
    const struct openings *openings;
    const struct scratch *scratch;
    const struct list *writable;
    struct list told;
};

/* Takes one call from the listener, and answers it. */
void broker_answer(struct broker *broker);

/* Adds a line to the command's stderr, unless it was said already. */
void broker_tell(struct broker *broker, const char *format, ...) PRINTF_LIKE(2, 3);

/* One call that waits for its answer. */
struct request {
    struct broker *broker;
    const struct seccomp_notif *notice;
    const __u64 *arguments;
};

/* An answer is a result, a negated errno, or one of these. */
#define ANSWER_PROCEED INT64_MAX /* Only where the numbers in its arguments say it all. */
#define ANSWER_LATER (INT64_MAX - 1)

void request_reply(const struct request *request, int64_t answer);

/* Opens something under the caller's folder in /proc, or returns -1. */
int request_open(const struct request *request, const char *name, int flags);

/* Copies from the caller's memory. Returns how many bytes there were, or -1. */
ssize_t request_read(const struct request *request, uint64_t address, void *bytes, size_t size);

/* Opens with O_PATH what a path, or with NULL the descriptor, means to the caller; or returns -1.
 */
int request_locate(const struct request *request, int folder, const char *path, int flags);

/* In broker_files.c. */
int64_t broker_chmod(const struct request *request);
int64_t broker_fchmod(const struct request *request);
int64_t broker_fchmodat(const struct request *request);
int64_t broker_fsetxattr(const struct request *request);
int64_t broker_lock(const struct request *request);
int64_t broker_utimensat(const struct request *request);

/* In broker_sockets.c. */
int64_t broker_socket(const struct request *request);
int64_t broker_connect(const struct request *request);
int64_t broker_bind(const struct request *request);
int64_t broker_sendmsg(const struct request *request);
