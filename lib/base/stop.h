/* A request to stop (SIGTERM, SIGINT or SIGHUP), taken at a moment of the program's choosing. */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * Starts catching those signals, except any that the caller's parent ignored, and ignores SIGPIPE.
 */
void stop_catch(void);

/* The signal that asked, or 0. */
int stop_requested(void);

/*
 * Until this is called again with NULL, a stop also counts as requested whenever check says so.
 * It ends one piece of work rather than the program. Nothing wakes a sleeper for it.
 */
void stop_also_when(bool (*check)(void *context), void *context);

/* poll(2), which cannot sleep through a request made just before it. A negative timeout is none. */
int stop_poll(struct pollfd *descriptors, nfds_t count, int64_t timeout);

/* Ends the process by the given signal, so that its parent sees what happened. */
_Noreturn void stop_by_signal(int number);
