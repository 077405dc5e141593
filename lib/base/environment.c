#include "base/environment.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

const char *environment_value(const char *name) {
    const char *value = getenv(name);
    return value != NULL && *value != '\0' ? value : NULL;
}

const char *environment_home(void) {
    const char *home = environment_value("HOME");
    if (home != NULL && *home == '/')
        return home;
    const struct passwd *user = getpwuid(geteuid());
    return user != NULL ? user->pw_dir : "/nonexistent";
}

const char *environment_temporary(const char *fallback) {
    const char *folder = environment_value("TMPDIR");
    return folder != NULL && *folder == '/' ? folder : fallback;
}
