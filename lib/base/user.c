#include "base/user.h"

#include "base/environment.h"
#include "base/memory.h"

#include <pwd.h>

char *user_name(uid_t uid) {
    const struct passwd *user = getpwuid(uid);
    return user != NULL ? xstrdup(user->pw_name) : xformat("%lu", (unsigned long)uid);
}

bool user_is_agent(void) {
    static const char *const marks[] = {"CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI"};
    for (size_t i = 0; i < COUNT(marks); i++) {
        if (environment_value(marks[i]) != NULL)
            return true;
    }
    return false;
}
