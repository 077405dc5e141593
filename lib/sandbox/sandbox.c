#include "sandbox/sandbox.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/stop.h"
#include "sandbox/keeper.h"
#include "sandbox/landlock.h"
#include "sandbox/places.h"
#include "sandbox/seccomp.h"

#include <signal.h>
#include <unistd.h>

#define CALL_TIMEOUT (30 * SECOND)

void sandbox_release(struct sandbox *sandbox) {
    close_descriptor(&sandbox->ruleset);
    list_release(&sandbox->readable);
    list_release(&sandbox->writable);
    list_release(&sandbox->named);
    list_release(&sandbox->hidden);
    list_release(&sandbox->guarded);
    list_release(&sandbox->environment);
    identity_release(&sandbox->identity);
    openings_release(&sandbox->openings);
    buffer_release(&sandbox->filter);
}

void sandbox_plan_release(struct sandbox_plan *plan) {
    list_release(&plan->read);
    list_release(&plan->write);
    list_release(&plan->kept);
    list_release(&plan->hidden);
    list_release(&plan->guarded);
    list_release(&plan->groups);
    list_release(&plan->connect);
    list_release(&plan->sockets);
    list_release(&plan->environment);
}

static bool build_filter(struct sandbox *sandbox, struct error *error) {
    const struct openings *openings = &sandbox->openings;
    const unsigned features =
        (sandbox->landlock_version >= LANDLOCK_SCOPES_SIGNALS ? FEATURE_SCOPED_SIGNALS : 0) |
        (openings->endpoint_count > 0 || openings->dns ? FEATURE_TCP : 0) |
        (openings->sockets.count > 0 ? FEATURE_UNIX : 0) | (openings->dns ? FEATURE_DNS : 0) |
        (openings->netlink ? FEATURE_NETLINK : 0) | (sandbox->agent_cli ? FEATURE_AGENT_CLI : 0) |
        (sandbox->for_work ? FEATURE_WORK : 0);
    buffer_clear(&sandbox->filter);
    return seccomp_build(&sandbox->filter, features, error);
}

static void choose_environment(struct sandbox *sandbox, const struct sandbox_plan *plan) {
    struct list *environment = &sandbox->environment;
    list_add(environment, "PATH=" PROCESS_PATH);
    list_add(environment, "LC_ALL=C");
    if (sandbox->identity.switched) /* Or git would take every repository for a stranger's. */
        list_add(environment, "GIT_CONFIG_PARAMETERS='safe.directory=*'");
    if (plan->dns) /* Or glibc would ask with sendmmsg, whose addresses the filter cannot see. */
        list_add(environment, "RES_OPTIONS=single-request");
    for (size_t i = 0; i < plan->environment.count; i++)
        list_add(environment, plan->environment.items[i]);
}

bool sandbox_build(struct sandbox *sandbox, const struct sandbox_plan *plan, struct error *error) {
    if (!identity_choose(&sandbox->identity, plan->user, &plan->groups, error) ||
        !openings_add_endpoints(&sandbox->openings, &plan->connect, error))
        return false;
    for (size_t i = 0; i < plan->sockets.count; i++)
        list_adopt(&sandbox->openings.sockets, places_resolve(plan->sockets.items[i]));
    if (plan->dns)
        openings_add_name_servers(&sandbox->openings);
    sandbox->openings.netlink = plan->netlink;
    sandbox->agent_cli = plan->agent_cli;
    sandbox->for_work = plan->for_work;
    choose_environment(sandbox, plan);
    places_choose(sandbox, plan);
    return places_choose_writable(sandbox, plan, error) && landlock_build(sandbox, error) &&
           build_filter(sandbox, error);
}

void sandbox_close_openings(struct sandbox *sandbox) {
    struct error impossible; /* It was built once already. */
    openings_release(&sandbox->openings);
    build_filter(sandbox, &impossible);
}

static void run_kept(struct charge *charge, struct process process, struct process_result *result) {
    charge->owner = getpid();
    charge->argv = process.argv;
    charge->timeout = process.timeout;
    process.isolated = process.contained = true;
    process.prepare = keeper_start;
    process.context = charge;
    process.dismiss = keeper_dismiss;
    process_run(&process, result);
    /* The keeper has the deadline too, in case we are held up. */
    if (result->exit_status == 128 + SIGKILL && process.timeout > 0 &&
        result->duration >= process.timeout && !stop_requested())
        result->timed_out = true;
}

void sandbox_run_process(const struct sandbox *sandbox, const struct process *command,
                         struct process_result *result) {
    run_kept(&(struct charge){.sandbox = sandbox}, *command, result);
}

void sandbox_run(const struct sandbox *sandbox, char *const *argv, int64_t timeout,
                 struct process_result *result) {
    sandbox_run_process(sandbox, &(struct process){.argv = argv, .timeout = timeout}, result);
}

void sandbox_call(const struct sandbox *sandbox, int (*function)(const void *argument),
                  const void *argument, struct process_result *result) {
    static char name[] = "the sandbox's own test";
    run_kept(&(struct charge){.sandbox = sandbox, .function = function, .argument = argument},
             (struct process){.argv = (char *[]){name, NULL}, .timeout = CALL_TIMEOUT}, result);
}

static int do_nothing(const void *argument) {
    (void)argument;
    return 0;
}

bool sandbox_blame(const struct process_result *result, struct error *error) {
    const char *reason =
        result->errors.length > 0 ? result->errors.data : "its test was interrupted";
    return fail(error, EX_UNAVAILABLE, "the sandbox does not work here: %.*s",
                (int)strcspn(reason, "\n"), reason);
}

bool sandbox_try(const struct sandbox *sandbox, struct error *error) {
    AUTO_RESULT result = {0};
    sandbox_call(sandbox, do_nothing, NULL, &result);
    return result.exit_status == 0 || sandbox_blame(&result, error);
}
