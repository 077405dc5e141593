/* Who a user id is, and whether a person is at the keyboard. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* The user's name, or the number if it has none. The caller frees it. */
char *user_name(uid_t uid);

/* Whether the environment bears the mark that a coding agent sets in its shell. */
bool user_is_agent(void);
