#include "approve/step.h"

#include "approve/allow.h"
#include "approve/progress.h"
#include "base/user.h"
#include "record/proposal.h"
#include "json/field.h"

#include <grp.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * The steps have their own session, and timeouts. A signal that a worker catches stays caught, so
 * that it stops once this fix has ended.
 */
void step_see_through(void) {
    static const int ignored[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGPIPE};
    for (size_t i = 0; i < COUNT(ignored); i++) {
        struct sigaction now;
        if (sigaction(ignored[i], NULL, &now) == 0 && now.sa_handler == SIG_DFL)
            signal(ignored[i], SIG_IGN);
    }
}

/* As under cron, the user has a home: kubectl, psql and git look there for their settings. */
static bool become(const void *context) {
    const struct passwd *user = context;
    const uid_t uid = user->pw_uid;
    const gid_t gid = user->pw_gid;
    return setenv("HOME", user->pw_dir, true) == 0 && setenv("USER", user->pw_name, true) == 0 &&
           setenv("LOGNAME", user->pw_name, true) == 0 &&
           (uid == geteuid() || (initgroups(user->pw_name, gid) == 0 &&
                                 setresgid(gid, gid, gid) == 0 && setresuid(uid, uid, uid) == 0));
}

void step_run(json_t *step, const struct config_section *rule, const struct passwd *user) {
    AUTO_LIST argv = {0};
    AUTO_RESULT result = {0};
    tree_to_list(json_object_get(step, "argv"), &argv);
    user = user != NULL ? user : getpwuid(geteuid());
    process_run(&(struct process){.argv = argv.items,
                                  .timeout = allow_timeout(rule),
                                  .isolated = true,
                                  .prepare = user != NULL ? become : NULL,
                                  .context = user},
                &result);
    AUTO_FREE char *name = user != NULL ? xstrdup(user->pw_name) : user_name(geteuid());
    field_set_text(step, "state", "ran");
    field_set_text(step, "user", name);
    record_set_result(step, &result);
}

char *step_voucher_statement(const json_t *proposal, const char *nonce, size_t place) {
    return xformat("hookline step 1\nproposal %s\ndigest %s\nnonce %s\nstep %zu succeeded\n",
                   field_text(proposal, "id"), proposal_digest(proposal).text, nonce, place + 1);
}

char *step_vouch(const struct node_key *key, const json_t *proposal, const char *nonce,
                 size_t place, const json_t *step) {
    AUTO_FREE char *statement = step_voucher_statement(proposal, nonce, place);
    return progress_succeeded(step) ? node_key_sign(key, VOUCHER_NAMESPACE, statement) : NULL;
}
