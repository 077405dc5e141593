/* "hook-check verify": whether all that guards a repository is in place. It changes nothing. */
#pragma once

#include "base/error.h"

/* Prints what it finds, and fails with EX_CONFIG, saying what to mend first, if anything is not. */
bool check_verify(const char *config_path, bool as_text, struct error *error);
