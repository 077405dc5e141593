/* "hook-probe mcp": what each server has, and what the operator has listed. */
#pragma once

#include "config/config.h"

/* only names one server, or is NULL. Fails, after printing all, if a server or a tool is wanting.
 */
bool mcp_survey(const struct config *config, const char *only, bool as_text, struct error *error);
