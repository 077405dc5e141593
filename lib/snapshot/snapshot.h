/*
 * What the sandbox hides and an investigation needs: other processes' descriptors and sockets. This
 * is fixed code that only reads /proc, and never an environment. See hookline-runbook(5) for the
 * rows.
 */
#pragma once

#include "base/process.h"

#define SNAPSHOT_PARTS "processes descriptors sockets"

/*
 * Fills an empty result. focus is "" or a pid, port, name or path that narrows it. An unknown part
 * gives exit_status 2 and says so. What could not be read is said in errors, on one line.
 */
void snapshot_take(const char *part, const char *focus, struct process_result *result);
