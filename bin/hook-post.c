/* hook-post: reports how a job went, and never blocks or fails the job that it watches. */
#include "base/clock.h"
#include "base/text.h"
#include "cli/cli.h"
#include "job/post.h"
#include "job/watch.h"
#include "record/proposal.h"
#include "json/emit.h"

#include <stdlib.h>

#define PATIENCE (5 * SECOND)

static struct {
    const char *level;
    const char *socket;
} options = {.level = "high"};

/* The caller frees it. Most users may not read the configuration, and need not. */
static char *find_socket(const struct invocation *invocation) {
    const char *named = options.socket != NULL ? options.socket : getenv("HOOK_SOCKET");
    if (named != NULL && *named != '\0')
        return xstrdup(named);
    AUTO_CONFIG config = {0};
    struct error unread;
    const bool loaded = config_load(&config, invocation->config_path, &unread);
    return xstrdup(config_text(loaded ? config_find(&config, "recv", "") : NULL, "socket",
                               DEFAULT_JOB_SOCKET));
}

/* The arguments are left out, since they may hold secrets. */
static void describe(const char *name, const char *program, const struct watched *job,
                     struct buffer *json) {
    const struct id host = proposal_local_host();
    const bool failed = job->exit_status != 0;
    AUTO_FREE char *title =
        xformat("Job %s %s on %s", name, failed ? "failed" : "succeeded", host.text);
    AUTO_BUFFER body = {0};
    buffer_printf(&body, "%s ended with status %d after %s.", program, job->exit_status,
                  duration_format(job->duration).text);
    if (failed && job->tail.length > 0) {
        buffer_add_text(&body, " Its output ends:\n");
        buffer_add(&body, job->tail.data, job->tail.length);
    }
    buffer_add_byte(json, '{');
    emit_text(json, "title", title);
    emit_key(json, "body");
    emit_string(json, body.data, body.length);
    emit_text(json, "status", failed ? "firing" : "resolved");
    emit_text(json, "level", options.level);
    emit_text(json, "rule", name);
    emit_key(json, "labels");
    buffer_add_byte(json, '{');
    emit_text(json, "job", name);
    emit_text(json, "host", host.text);
    buffer_add_text(json, "}}");
}

static bool run_job(const struct invocation *invocation, struct error *error) {
    const char *name = invocation->operands[0];
    struct watched job = {0};
    if (!text_among(options.level, "critical high medium low info")) {
        complain("\"%s\" is not a level, so a failure will be high", options.level);
        options.level = "high";
    }
    watch_command(invocation->operands + 1, &job);

    AUTO_BUFFER json = {0};
    AUTO_FREE char *socket_path = find_socket(invocation);
    describe(name, invocation->operands[1], &job, &json);
    buffer_release(&job.tail);
    if (!post_to_door(socket_path, "/job", &json, PATIENCE, error))
        complain("job %s was not reported: %s", name, error->message);
    return job.exit_status == 0 || fail(error, job.exit_status, "%s", "");
}

static bool run_nothing(const struct invocation *invocation, struct error *error) {
    (void)invocation;
    return fail(error, EX_USAGE, "usage: hook-post job NAME -- COMMAND [ARGUMENT ...]");
}

static const struct cli_verb verbs[] = {
    {.name = "", .loads_own_config = true, .run = run_nothing},
    {"job", "NAME -- COMMAND [ARGUMENT ...]",
     "run a command, and report its failure or its success", 2, CLI_ANY_NUMBER,
     .loads_own_config = true, .run = run_job},
    {0},
};

static const struct cli_option option_table[] = {
    {"level", 'l', "LEVEL", "the level of a failure (high)", "job", .value = &options.level},
    {"socket", 's', "PATH", "the door's socket for jobs", "job", .value = &options.socket},
    {0},
};

int main(int argc, char *argv[]) {
    static const struct cli_program program = {.name = "hook-post",
                                               .purpose = "report how a job went",
                                               .verbs = verbs,
                                               .options = option_table,
                                               .command_at = 3};
    return cli_main(&program, argc, argv);
}
