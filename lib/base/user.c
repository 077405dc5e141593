#include "base/user.h"

#include "base/memory.h"

#include <pwd.h>

char *user_name(uid_t uid) {
    const struct passwd *user = getpwuid(uid);
    return user != NULL ? xstrdup(user->pw_name) : xformat("%lu", (unsigned long)uid);
}
