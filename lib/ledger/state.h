/*
 * The state folder. It is made private; its files take their owner and their group's rights from
 * it, so "chmod g+rwxs" on the folder, before first use, is what shares a ledger with a group.
 */
#pragma once

#include "base/error.h"

#define STATE_LEDGER "ledger.db"
#define STATE_LOCKS "locks"       /* Always empty; see lock.h. */
#define STATE_BELL "bell"         /* Written to when there is news for a feed. */
#define STATE_STARTING "starting" /* The pipeline that was started and has no feed yet. */
#define STATE_LOG "run.log"       /* The stderr of pipelines that were started detached. */

/* Opens a file in the folder, creating it if need be. Returns -1 on failure. */
int state_open(const char *folder, const char *name, int flags, struct error *error);

/* Root follows only its own links here, or the folder's owner could lead it to any file. */
bool state_may_follow(const char *path);
bool state_refuse_link(const char *path, struct error *error); /* Returns false. */
