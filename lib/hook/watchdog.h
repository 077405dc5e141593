/*
 * An agent lets a call through if its hook hangs, crashes or exits oddly. From watchdog_start until
 * watchdog_stop, each of those ends the process with a refusal instead.
 */
#pragma once

#include "base/clock.h"

/* last_words runs in another thread when time is up, and has a second to return. */
void watchdog_start(int64_t allowance, void (*last_words)(void));

/* Changes the allowance, which still counts from the start. */
void watchdog_allow(int64_t allowance);

/* No call waits on this event, and a refusal would mean something else: end with status 0. */
void watchdog_never_refuse(void);

/* Does not return if time is up already. */
void watchdog_stop(void);
