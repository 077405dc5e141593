/* Who a user id is. */
#pragma once

#include <sys/types.h>

/* The user's name, or the number if it has none. The caller frees it. */
char *user_name(uid_t uid);
