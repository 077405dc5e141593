#include "doctor/verb.h"

#include "base/text.h"
#include "config/config.h"
#include "doctor/doctor.h"
#include "json/field.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define INDENT "                      "

enum { WIDTH = 100 };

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

static void add_finding(struct buffer *out, const json_t *finding) {
    const char *subject = field_text(finding, "subject");
    AUTO_FREE char *text =
        xformat("%s%s%s", subject, *subject != '\0' ? ": " : "", field_text(finding, "detail"));
    AUTO_BUFFER wrapped = {0};
    text_add_wrapped(&wrapped, INDENT, text, WIDTH);
    buffer_printf(out, "%-7s %-14s%s",
                  field_is(finding, "result", "fail") ? "FAIL" : field_text(finding, "result"),
                  field_text(finding, "check"), wrapped.data + strlen(INDENT));
    if (*field_text(finding, "advice") != '\0')
        text_add_wrapped(out, INDENT, field_text(finding, "advice"), WIDTH);
}

bool doctor_verb(const char *config_path, bool live, bool as_text, struct error *error) {
    if (!become_owner(config_path, error))
        return false;
    json_auto_t *findings = doctor_examine(config_path, live ? DOCTOR_LIVE : DOCTOR_USUAL);
    AUTO_BUFFER out = {0};
    int64_t failures = 0;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        failures += field_is(finding, "result", "fail");
        if (as_text) {
            add_finding(&out, finding);
        } else {
            tree_write(&out, finding);
            buffer_add_byte(&out, '\n');
        }
    }
    fputs(buffer_text(&out), stdout);
    return failures == 0 || fail(error, EX_CONFIG, "%lld check%s failed", (long long)failures,
                                 text_plural(failures));
}
