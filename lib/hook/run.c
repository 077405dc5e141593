#include "hook/run.h"

#include "hook/decide.h"
#include "hook/journal.h"
#include "hook/runline.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define INSIDE "HOOK_GUARD_RUN"

enum { CANNOT_START = 127 };

static bool become_shell(const char *command, struct error *error) {
    signal(SIGXFSZ, SIG_DFL);
    if (setenv(INSIDE, "1", true) == 0) {
        execlp("bash", "bash", "-c", "--", command, (char *)NULL);
        execl("/bin/sh", "sh", "-c", "--", command, (char *)NULL);
    }
    return fail(error, CANNOT_START, "cannot start a shell: %s", strerror(errno));
}

bool hook_run(const struct invocation *invocation, bool only_check, struct error *error) {
    AUTO_FREE char *given = runline_command(invocation->operands);
    AUTO_HOOK_EVENT event = {0};
    AUTO_HOOK_REPLY reply = {0};
    if (getenv(INSIDE) != NULL)
        hook_reply_deny(&reply, "nested-run",
                        "hook-guard run may not be nested; give the inner command alone");
    if (!hook_event_of_command(&event, given, NULL, error) ||
        !hook_decide_command(invocation->config, given, NULL, &reply, error))
        return false;
    if (!only_check) {
        json_auto_t *record = journal_begin(&event);
        field_set_text(record, "what", "run");
        journal_finish(invocation->config, record, &event, &reply);
    }
    if (reply.denied)
        return fail(error, HOOK_BLOCKS, "%s", buffer_text(&reply.reason));
    if (reply.context.length > 0)
        complain("%s", reply.context.data + strlen("hook-guard: "));
    const char *command = reply.input != NULL ? field_text(reply.input, "command") : given;
    if (!only_check)
        return become_shell(command, error);
    printf("%s\n", command);
    return true;
}
