/* Runs an interactive command so that neither it nor our parent can tell that we stand between. */
#pragma once

#include <stdbool.h>

/* Becomes the command, or exits as a shell would if it cannot be run. */
_Noreturn void foreground_become(char *const *argv);

/*
 * Gives the command our terminal, process group and descriptors, and returns its wait status.
 * The child calls prepare before exec. Signals stay blocked afterwards, so that we can finish.
 */
int foreground_run(char *const *argv, void (*prepare)(const char *), const char *argument);

/* If a signal ended the command, ends us by the same. Otherwise returns its exit status. */
int foreground_end_alike(int wait_status);
