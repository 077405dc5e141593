/* What the environment says, where a variable that is empty counts as one that is not set. */
#pragma once

/* NULL if it is unset or empty. */
const char *environment_value(const char *name);

/* $HOME if it is a full path, or else what the user database says: inetd sets none. Never NULL. */
const char *environment_home(void);

/* $TMPDIR if it is a full path, or else the fallback. */
const char *environment_temporary(const char *fallback);
