/* What each type of value may look like. For lib/config alone. */
#pragma once

#include "config/ini.h"

/* Takes off one pair of quotes that encloses all of text, in place. */
char *value_unquote(char *text);

/*
 * Checks what follows a key's "=", which it may alter. The caller frees the result; NULL is
 * failure.
 */
char *value_read(const struct key_spec *spec, char *text, const char *folder, struct error *error);

/* Replaces each ${VAR}. The caller frees the result; NULL is failure. */
char *value_expand(const char *text, struct error *error);
