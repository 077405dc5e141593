#include "doctor/verb.h"

#include "doctor/exam.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

/* Root can read every secret, so what it finds says nothing of what the service will. */
static bool become_owner(const char *config_path, struct error *error) {
    AUTO_CONFIG config = {0};
    struct stat state;
    if (geteuid() != 0 || !config_salvage(&config, config_path, error) ||
        stat(config.state, &state) != 0 || state.st_uid == 0)
        return true;
    const struct passwd *owner = getpwuid(state.st_uid);
    if (owner == NULL)
        return true;
    config_export(&config);
    complain("checking as %s, who owns %s", owner->pw_name, config.state);
    return (initgroups(owner->pw_name, owner->pw_gid) == 0 && setgid(owner->pw_gid) == 0 &&
            setuid(owner->pw_uid) == 0) ||
           fail(error, EX_NOPERM, "cannot become %s: %s", owner->pw_name, strerror(errno));
}

bool doctor_verb(const char *config_path, bool live, bool as_text, struct error *error) {
    if (!become_owner(config_path, error))
        return false;
    json_auto_t *findings = doctor_examine(config_path, live ? DOCTOR_LIVE : DOCTOR_USUAL);
    return exam_report(findings, as_text, error);
}
