/* The files that are compiled into the board: its templates, and what a browser fetches. */
#pragma once

#include "http/reply.h"

/* The text of a template, or NULL. */
const char *asset_template(const char *name);

/* If a file has that name, makes it the reply. None holds anything from the ledger. */
bool asset_serve(const char *name, struct http_reply *reply);

/* Changes with the style or the script. It is in their addresses, so no cache outlives them. */
const char *asset_edition(void);
