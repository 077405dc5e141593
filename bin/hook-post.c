/* hook-post: reports on a job or an agent, and never blocks or fails what it watches. */
#include "base/clock.h"
#include "base/text.h"
#include "cli/cli.h"
#include "job/callback.h"
#include "job/post.h"
#include "job/spawn.h"
#include "job/status.h"
#include "job/watch.h"
#include "record/proposal.h"
#include "json/emit.h"

#include <ctype.h>
#include <stdlib.h>

#define PATIENCE (5 * SECOND)
#define LEVELS "critical high medium low info"
#define VERBS "job, spawn and status"

static struct {
    const char *level;
    const char *socket;
    const char *name;
    struct list capture;
    bool all;
    bool json;
    bool text;
} options;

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
    if (options.level == NULL)
        options.level = "high";
    if (!text_among(options.level, LEVELS)) {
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

static bool run_spawn(const struct invocation *invocation, struct error *error) {
    if (options.level != NULL && !text_among(options.level, LEVELS))
        return fail(error, EX_USAGE, "\"%s\" is not one of the levels: " LEVELS, options.level);
    AUTO_LIST capture = {0};
    for (size_t i = 0; i < options.capture.count; i++)
        list_split(&capture, options.capture.items[i], ", ");
    AUTO_CONFIG config = {0};
    AUTO_FREE char *door = find_socket(invocation);
    struct spawn spawn = {.argv = invocation->operands,
                          .name = options.name,
                          .level = options.level,
                          .capture = &capture,
                          .door = door};
    if (config_salvage(&config, invocation->config_path, &spawn.fault))
        spawn.config = &config;
    const int status = spawn_run(&spawn);
    return status == 0 || fail(error, status, "%s", "");
}

static bool run_status(const struct invocation *invocation, struct error *error) {
    return status_print(invocation->config, options.all,
                        cli_prints_text(options.json, options.text), error);
}

static bool run_event(const struct invocation *invocation, struct error *error) {
    const char *event = invocation->operands[0];
    if (event == NULL)
        return fail(error, EX_USAGE, "give an event, or a verb: " VERBS "; see --help");
    /* The agents' events begin with a capital, so outside a run this is a slip of the hand. */
    if (!callback_is_event_name(event) ||
        (ticket_folder_at_hand() == NULL && !isupper((unsigned char)*event)))
        return fail(error, EX_USAGE, "\"%s\" is no event's name, and the verbs are " VERBS, event);
    if (text_among(event, CALLBACK_START " " CALLBACK_END))
        return fail(error, EX_USAGE, "only spawn sends %s", event);
    return callback_report(event, error) || fail_within(error, "%s was not reported", event);
}

static const struct cli_verb verbs[] = {
    {"", "EVENT", "in an agent's hook: send the run a callback about the payload on stdin", 0, 1,
     .loads_own_config = true, .run = run_event},
    {"job", "NAME -- COMMAND [ARGUMENT ...]",
     "run a command, and report its failure or its success", 2, CLI_ANY_NUMBER,
     .loads_own_config = true, .run = run_job},
    {"spawn", "-- AGENT [ARGUMENT ...]", "run an agent, and receive its hooks' callbacks", 1,
     CLI_ANY_NUMBER, .loads_own_config = true, .run = run_spawn},
    {"status", NULL, "show each run as active, idle or waiting on a person", .run = run_status},
    {0},
};

static const struct cli_option option_table[] = {
    {"all", 'a', NULL, "also the runs that ended over a day ago", "status", .flag = &options.all},
    {"capture", 0, "EVENTS", "keep these events' bodies, or all (none)", "spawn",
     .values = &options.capture},
    {"json", 0, NULL, "print JSON lines, even on a terminal", "status", .flag = &options.json},
    {"level", 'l', "LEVEL", "the level of a failure (high) or a wait (medium)", "job spawn",
     .value = &options.level},
    {"name", 'n', "NAME", "what to call the agent (its program's name)", "spawn",
     .value = &options.name},
    {"socket", 's', "PATH", "the door's socket for jobs", "job spawn", .value = &options.socket},
    {"text", 0, NULL, "print text, even into a pipe", "status", .flag = &options.text},
    {0},
};

/* The first word that is a verb, or "". */
static const char *find_verb(char *const *argv) {
    for (char *const *word = argv + 1; *word != NULL; word++) {
        if (text_among(*word, "job spawn status"))
            return *word;
    }
    return "";
}

static bool names_event(char *const *argv) {
    bool found = ticket_folder_at_hand() != NULL;
    for (char *const *word = argv + 1; *word != NULL; word++)
        found = found || isupper((unsigned char)**word);
    return found;
}

int main(int argc, char *argv[]) {
    const char *verb = find_verb(argv);
    const bool is_hook = *verb == '\0' && names_event(argv);
    const struct cli_program program = {.name = "hook-post",
                                        .purpose = "report on a job or an agent",
                                        .verbs = verbs,
                                        .options = option_table,
                                        .command_at = text_is(verb, "spawn") ? 2 : 3};
    const int status = cli_main(&program, argc, argv);
    /* Status 2 makes any agent refuse or redo its step, and Gemini CLI takes all above 1 so. */
    return is_hook && status != EX_OK ? EXIT_FAILURE : status;
}
