/* Which files a patch changes. */
#pragma once

#include "base/list.h"

/* Adds each that is named, once, whether in a unified diff or in Codex's "*** Begin Patch" form. */
void patch_paths(const char *patch, struct list *paths);
