/*
 * The guard: decides whether a shell command only reads. It runs nothing and looks at no file but
 * the user's policy. See hook-guard(1) and hookline-policy(5).
 */
#pragma once

#include "base/buffer.h"
#include "config/config.h"

enum { GUARD_COMMAND_LIMIT = 64 * 1024 };

struct policy;

/* AUTO_POLICY *policy = NULL; */
#define AUTO_POLICY AUTO(policy_release) struct policy

/*
 * Reads the shipped policy, then the file "policy" beside the configuration if there is one.
 * A fault in that file is EX_CONFIG with its path and line, and gives no policy at all.
 */
bool policy_load(struct policy **policy, const struct config *config, struct error *error);
void policy_release(struct policy **policy);

/*
 * For work, routine changes count as reads do; see hookline-work(7). policy_load chooses that only
 * in a process that has checked a signed plan.
 */
bool policy_load_as(struct policy **policy, const struct config *config, bool for_work,
                    struct error *error);

/* In hex, of the shipped and the user's text together. Lives as long as the policy. */
const char *policy_digest(const struct policy *policy);

/*
 * Whether command only reads, under both "bash -c" and "sh -c". Either way, reason is replaced by
 * one line that is safe to print; for a refusal it says what to try instead.
 */
bool guard_allows(const struct policy *policy, const char *command, struct buffer *reason);

/* The rules that come with the programs, in the syntax of the user's file. The caller frees them.
 */
char *policy_shipped_text(bool for_work);
