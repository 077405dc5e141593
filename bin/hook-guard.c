/* hook-guard: allows, denies or rewrites an agent's tool call. */
#include "base/text.h"
#include "cli/cli.h"
#include "guard/guard.h"
#include "hook/decide.h"
#include "hook/linting.h"
#include "hook/run.h"
#include "lesson/compress.h"
#include "lesson/handlers.h"
#include "lesson/mcp.h"
#include "lesson/verb.h"
#include "record/loop.h"
#include "wiring/wiring.h"

#include <stdio.h>
#include <unistd.h>

enum { DENIED = 1 };

static struct {
    bool json;
    bool text;
    bool work;
    bool check;
    struct hook_options hook;
    bool project;
    bool post;
    bool undo;
    bool dry_run;
    struct list tags;
    const char *role;
    const char *since;
} options;

static json_t *verdict_on(const struct policy *policy, const char *command, size_t length) {
    AUTO_BUFFER reason = {0};
    bool allowed = false;
    if (strlen(command) == length)
        allowed = guard_allows(policy, command, &reason);
    else
        buffer_add_text(&reason, "holds a NUL, which no shell can be given; leave it out");
    json_t *verdict = json_object();
    field_set_text(verdict, "decision", allowed ? "allow" : "deny");
    field_set_text(verdict, "reason", buffer_text(&reason));
    return verdict;
}

static bool classify_line(void *policy, const struct unit *unit, struct loop *loop,
                          struct error *error) {
    AUTO_SCANNER scanner = {0};
    const char *fault = scan_whole(&scanner, unit->text, unit->length);
    if (fault != NULL)
        return loop_reject(loop, NULL, fault, unit->text, unit->length, error);
    struct record record = {.line = unit->text, .length = unit->length, .root = scanner.nodes};
    const struct node *command = node_get(record.root, "command");
    if (!node_is(command, NODE_STRING))
        return record_recognise(&record, record.root)
                   ? loop_take_record(loop, &record, error)
                   : loop_reject(loop, NULL, "expected an object with a \"command\" string",
                                 unit->text, unit->length, error);
    AUTO_BUFFER text = {0};
    node_add_bytes(&text, command);
    json_auto_t *verdict = verdict_on(policy, buffer_text(&text), text.length);
    record_amend(loop_output(loop), &record, verdict);
    buffer_add_byte(loop_output(loop), '\n');
    return true;
}

static bool classify_argument(const struct policy *policy, const char *command,
                              struct error *error) {
    json_auto_t *verdict = verdict_on(policy, command, strlen(command));
    if (cli_prints_text(options.json, options.text)) {
        printf("%s: %s\n", field_text(verdict, "decision"), field_text(verdict, "reason"));
    } else {
        json_auto_t *line = json_object();
        field_set_text(line, "command", command);
        json_object_update(line, verdict);
        tree_print(line);
    }
    return field_is(verdict, "decision", "allow") || fail(error, DENIED, "%s", "");
}

static bool run_classify(const struct invocation *invocation, struct error *error) {
    AUTO_POLICY *policy = NULL;
    if (!policy_load_as(&policy, invocation->config, options.work, error))
        return false;
    if (invocation->count > 0)
        return classify_argument(policy, invocation->operands[0], error);
    static const struct filter_step steps[] = {{0}};
    return loop_run(&(struct filter){.state = policy, .steps = steps, .take_unit = classify_line},
                    error);
}

static bool run_policy(const struct invocation *invocation, struct error *error) {
    AUTO_POLICY *policy = NULL;
    if (!policy_load_as(&policy, invocation->config, options.work, error))
        return false;
    AUTO_FREE char *shipped = policy_shipped_text(options.work);
    printf("%s", shipped);
    return true;
}

static const struct hook_handler handlers[] = {
    {.kind = ON_BEFORE_TOOL, .handle = hook_guard_tool},
    {.kind = ON_PERMISSION, .handle = hook_guard_tool},
    {.kind = ON_AFTER_TOOL, .handle = hook_advise_late},
    {.kind = ON_BEFORE_TOOL, .handle = lesson_on_spawn, .is_optional = true},
    {.kind = ON_SUBAGENT_START, .handle = lesson_on_subagent_start, .is_optional = true},
    {.kind = ON_AFTER_TOOL, .handle = lesson_on_outcome, .is_optional = true},
    {.kind = ON_AFTER_TOOL, .handle = lesson_on_output, .is_optional = true},
    {.kind = ON_AFTER_TOOL, .handle = linting_recall, .is_optional = true},
    {.kind = ON_SUBAGENT_STOP, .handle = lesson_on_outcome, .is_optional = true},
    {0},
};

static bool run_hook(const struct invocation *invocation, struct error *error) {
    if (isatty(STDIN_FILENO))
        return fail(error, HOOK_BLOCKS, "a verb is needed, or an agent's payload; see --help");
    options.hook.config_path = invocation->config_path;
    const int status = hook_serve(handlers, &options.hook);
    return status == EX_OK || fail(error, status, "%s", "");
}

static bool run_command(const struct invocation *invocation, struct error *error) {
    return hook_run(invocation, options.check, error);
}

static struct lesson_request lesson_request_of(const struct invocation *invocation) {
    return (struct lesson_request){.config = invocation->config,
                                   .words = invocation->operands,
                                   .tags = &options.tags,
                                   .role = options.role,
                                   .since = options.since,
                                   .text = cli_prints_text(options.json, options.text)};
}

static bool run_lesson(const struct invocation *invocation, struct error *error) {
    const struct lesson_request request = lesson_request_of(invocation);
    return lesson_verb(&request, error);
}

static bool run_analyze(const struct invocation *invocation, struct error *error) {
    const struct lesson_request request = lesson_request_of(invocation);
    return lesson_analyze_verb(&request, error);
}

static bool run_compress(const struct invocation *invocation, struct error *error) {
    return compress_input(invocation->config, error);
}

static bool run_mcp(const struct invocation *invocation, struct error *error) {
    return mcp_serve(invocation->config, error);
}

static bool wire(bool (*verb)(const struct wiring *, struct error *),
                 const struct invocation *invocation, struct error *error) {
    return verb(&(struct wiring){.names = invocation->operands,
                                 .provider = options.hook.provider,
                                 .config_path = invocation->config_path,
                                 .project = options.project,
                                 .post = options.post,
                                 .undo = options.undo,
                                 .dry_run = options.dry_run,
                                 .text = cli_prints_text(options.json, options.text)},
                error);
}

static bool run_sync(const struct invocation *invocation, struct error *error) {
    return wire(wiring_sync, invocation, error);
}

static bool run_print(const struct invocation *invocation, struct error *error) {
    return wire(wiring_print, invocation, error);
}

static bool run_doctor(const struct invocation *invocation, struct error *error) {
    return wire(wiring_doctor, invocation, error);
}

static bool run_verify(const struct invocation *invocation, struct error *error) {
    return wire(wiring_verify, invocation, error);
}

static const struct cli_verb verbs[] = {
    {.name = "",
     .synopsis = "[--provider NAME] [--posture NAME]",
     .help = "answer the payload that a coding agent gives its hook on stdin",
     .loads_own_config = true,
     .run = run_hook},
    {.name = "run",
     .synopsis = "[--check] -- COMMAND",
     .help = "apply the policy for coding agents to a command, and run it",
     .least_operands = 1,
     .most_operands = CLI_ANY_NUMBER,
     .run = run_command},
    {.name = "classify",
     .synopsis = "[--json | --text] ['COMMAND']",
     .help = "decide on one command, or on each {\"command\": ...} line of stdin",
     .most_operands = 1,
     .run = run_classify},
    {.name = "policy",
     .help = "check your policy file, and print the shipped rules",
     .run = run_policy},
    {.name = "sync",
     .synopsis = "[--project] [--post] [--dry-run] [--undo] [PROVIDER...]",
     .help = "put the hooks into the settings of claude, codex and gemini",
     .most_operands = CLI_ANY_NUMBER,
     .loads_own_config = true,
     .run = run_sync},
    {.name = "print",
     .synopsis = "[PROVIDER...]",
     .help = "print the settings that sync would add",
     .most_operands = CLI_ANY_NUMBER,
     .loads_own_config = true,
     .run = run_print},
    {.name = "doctor",
     .synopsis = "[PROVIDER...]",
     .help = "check that the agents are guarded",
     .most_operands = CLI_ANY_NUMBER,
     .loads_own_config = true,
     .run = run_doctor},
    {.name = "verify",
     .synopsis = "[--project] [PROVIDER...]",
     .help = "send trial payloads through the installed hooks",
     .most_operands = CLI_ANY_NUMBER,
     .loads_own_config = true,
     .run = run_verify},
    {.name = "analyze",
     .synopsis = "[--since DURATION]",
     .help = "rank what is refused and what keeps failing",
     .run = run_analyze},
    {.name = "lesson",
     .synopsis = "[list [STATE] | add TEXT | accept ID [TEXT] | drop ID | search TASK]",
     .help = "keep the lessons that sub-agents and the investigator are given",
     .most_operands = CLI_ANY_NUMBER,
     .run = run_lesson},
    {.name = "compress",
     .help = "cut stdin to its start, its failures and its end",
     .run = run_compress},
    {.name = "mcp",
     .help = "serve policy checks, lessons and case search to an agent",
     .run = run_mcp},
    {0},
};

static const struct cli_option option_table[] = {
    {"check", 0, NULL, "print what would be run, and run nothing", "run", .flag = &options.check},
    {"json", 0, NULL, "print JSON, even on a terminal",
     "classify sync doctor verify analyze lesson", .flag = &options.json},
    {"posture", 0, "NAME", "danger-only or read-only; the stricter of this and the files' holds",
     "-", .value = &options.hook.posture},
    {"provider", 0, "NAME", "claude, codex or gemini; otherwise the payload tells",
     "- sync print doctor verify", .value = &options.hook.provider},
    {"text", 0, NULL, "print text, even into a pipe", "classify sync doctor verify analyze lesson",
     .flag = &options.text},
    {"work", 0, NULL, "go by a work node's rules", "classify policy", .flag = &options.work},
    {"project", 0, NULL, "use the repository's settings, not yours", "sync verify",
     .flag = &options.project},
    {"post", 0, NULL, "add hook-post's hooks too", "sync print", .flag = &options.post},
    {"dry-run", 0, NULL, "only say what would change", "sync", .flag = &options.dry_run},
    {"undo", 0, NULL, "take the hooks out", "sync", .flag = &options.undo},
    {"since", 0, "DURATION", "look back this far, not 30 days", "analyze", .value = &options.since},
    {"tag", 0, "WORD", "a word that alone finds the lesson", "lesson", .values = &options.tags},
    {"role", 0, "NAME", "the one role or type of sub-agent that it is for", "lesson",
     .value = &options.role},
    {0},
};

static bool names_verb(char *const *arguments) {
    for (; *arguments != NULL; arguments++) {
        for (const struct cli_verb *verb = verbs; verb->name != NULL; verb++) {
            if (*verb->name != '\0' && text_is(verb->name, *arguments))
                return true;
        }
    }
    return false;
}

int main(int argc, char *argv[]) {
    static const struct cli_program program = {.name = "hook-guard",
                                               .purpose =
                                                   "allow, deny or rewrite an agent's tool call",
                                               .verbs = verbs,
                                               .options = option_table};
    const bool is_hook = !names_verb(argv + 1);
    const int status = cli_main(&program, argc, argv);
    if (is_hook && status == EX_USAGE)
        hook_discard_payload();
    /* To an agent, any other failure of a mistyped hook would mean that the call may go ahead. */
    return is_hook && status != EX_OK ? HOOK_BLOCKS : status;
}
