/* hook-check: runs a repository's checks and linters as Git hooks, and makes findings records. */
#include "base/file.h"
#include "check/checklist.h"
#include "check/hooks.h"
#include "check/run.h"
#include "check/verify.h"
#include "cli/cli.h"
#include "finding/verb.h"
#include "wiring/wiring.h"

#include <unistd.h>

static struct {
    struct list groups;
    const char *format;
    const char *since;
    const char *top;
    bool all;
    bool json;
    bool text;
    bool verbose;
} options;

static const char *format(void) {
    return options.json ? "json" : options.text ? "human" : options.format;
}

static struct check_order order_of(const struct invocation *invocation) {
    return (struct check_order){.user = invocation->config,
                                .format = format(),
                                .verbose = options.verbose,
                                .groups = &options.groups,
                                .all = options.all,
                                .since = options.since,
                                .operands = invocation->operands};
}

static bool run_by_hand(const struct invocation *invocation, struct error *error) {
    const struct check_order order = order_of(invocation);
    return check_by_hand(&order, error);
}

static bool run_hook(const struct invocation *invocation, struct error *error) {
    const struct check_order order = order_of(invocation);
    return check_as_hook(&order, error);
}

static bool run_install(const struct invocation *invocation, struct error *error) {
    AUTO_REPOSITORY repository = {0};
    return repository_enter(&repository, error) &&
           hooks_install(&repository,
                         invocation->config_path != NULL ? invocation->config->path : NULL, error);
}

static bool run_uninstall(const struct invocation *invocation, struct error *error) {
    (void)invocation;
    AUTO_REPOSITORY repository = {0};
    return repository_enter(&repository, error) && hooks_uninstall(&repository, options.all, error);
}

static bool run_verify(const struct invocation *invocation, struct error *error) {
    return check_verify(invocation->config_path, cli_prints_text(options.json, options.text),
                        error);
}

static bool run_tool(const struct invocation *invocation, struct error *error) {
    AUTO_FREE char *root = wiring_project(), *path = path_from(root, CHECKLIST_PATH);
    AUTO_CONFIG checklist = {0};
    const bool has_checklist = access(path, F_OK) == 0;
    const bool is_loaded = has_checklist && checklist_load(&checklist, root, error);
    return (is_loaded || !has_checklist || finding_goes_on_despite(error)) &&
           finding_verb_tool(invocation, is_loaded ? &checklist : NULL, format(), error);
}

static bool run_analyze(const struct invocation *invocation, struct error *error) {
    return finding_verb_analyze(invocation, format(), options.top, error);
}

static const struct cli_verb verbs[] = {
    {"", NULL, "check what is staged, as a commit would", .run = run_by_hand},
    {"run", "[-g GROUP] [--all | --since REVISION | FILE ...]",
     "the same; or check files of the work tree, or commits", 0, CLI_ANY_NUMBER,
     .run = run_by_hand},
    {"install", NULL, "add the Git hooks, and keep those that are there", .run = run_install},
    {"uninstall", "[--all]", "take them out, and put back what was there", .loads_own_config = true,
     .run = run_uninstall},
    {"verify", NULL, "say whether hooks, ignores and policy are in place, and what to mend first",
     .loads_own_config = true, .run = run_verify},
    {"tool", "LINTER [ARGUMENT ...]", "run one linter, and print its findings", 1, CLI_ANY_NUMBER,
     .run = run_tool},
    {"analyze", "[--top N] [FILE ...]", "rank the findings that recur", 0, CLI_ANY_NUMBER,
     .run = run_analyze},
    {"hook", "NAME [ARGUMENT ...]", "what the Git hooks run", 1, 3, .run = run_hook},
    {0},
};

static const struct cli_option option_table[] = {
    {"all", 'a', NULL, "every tracked file; or, with uninstall, shared hooks too",
     "- run uninstall", .flag = &options.all},
    {"format", 'f', "NAME", "human, json, toon, or auto: toon for an agent",
     "- run hook tool analyze", .value = &options.format},
    {"group", 'g', "NAME", "run only this group; may be repeated", "- run hook",
     .values = &options.groups},
    {"json", 0, NULL, "print JSON lines", "- run hook verify tool analyze", .flag = &options.json},
    {"since", 0, "REVISION", "check what HEAD adds to this", "- run", .value = &options.since},
    {"text", 0, NULL, "print for people", "- run hook verify tool analyze", .flag = &options.text},
    {"top", 'n', "N", "show this many", "analyze", .value = &options.top},
    {"verbose", 'v', NULL, "print the summary even if all passed", "- run hook",
     .flag = &options.verbose},
    {0},
};

int main(int argc, char *argv[]) {
    static const struct cli_program program = {.name = "hook-check",
                                               .purpose = "check what is about to be committed",
                                               .verbs = verbs,
                                               .options = option_table,
                                               .command_at = 2,
                                               .command_verbs = "tool"};
    return cli_main(&program, argc, argv);
}
