/* mcp.json, in the forms that editors and agents keep it. */
#pragma once

#include "config/config.h"

#include <jansson.h>

/* Gives the servers by name, as a new reference. */
bool mcp_file_load(const struct config *config, json_t **servers, struct error *error);
