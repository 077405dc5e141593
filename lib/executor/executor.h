/* The one way that a fix runs as another user or on another host; see hookline-executor(7). */
#pragma once

#include "base/error.h"

/* Reads one request on stdin and prints one reply. config_path may be NULL. */
bool executor_serve(const char *config_path, struct error *error);

/* Checks the configuration, and prints the [peer] section by which other hosts know this one. */
bool executor_introduce(const char *config_path, struct error *error);
