/* hook-ledger doctor. */
#pragma once

#include "base/error.h"

/* Prints the findings, and fails with EX_CONFIG if any is a failure. */
bool doctor_verb(const char *config_path, bool live, bool as_text, struct error *error);
