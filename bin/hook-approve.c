/* hook-approve: takes a person's signed yes or no, runs the fix, and says whether it held. */
#include "approve/ask.h"
#include "approve/decision.h"
#include "approve/display.h"
#include "approve/execute.h"
#include "approve/export.h"
#include "approve/filter.h"
#include "approve/fixes.h"
#include "approve/freeze.h"
#include "approve/signature.h"
#include "base/file.h"
#include "cli/cli.h"
#include "executor/executor.h"
#include "ledger/query.h"
#include "ledger/wake.h"
#include "plan/sign.h"
#include "record/proposal.h"
#include "json/field.h"

#include <stdio.h>
#include <unistd.h>

static struct {
    const char *key;
    const char *life;
    const char *node;
    const char *reason;
    bool all;
    bool check;
    bool json;
    bool text;
    bool yes;
} options;

struct desk {
    const struct config *config;
    struct ledger *ledger;
    json_t *proposal;
    int shown;
    struct error *error;
    bool failed;
};

#define AUTO_DESK AUTO(desk_release) struct desk

static void desk_release(struct desk *desk) {
    json_decref(desk->proposal);
    ledger_close(&desk->ledger);
}

/* Opens the ledger, and loads the proposal that was typed, unless that is NULL. */
static bool desk_open(struct desk *desk, const struct config *config, const char *typed,
                      struct error *error) {
    desk->config = config;
    return ledger_open(&desk->ledger, config->state, LEDGER_EXISTING, LEDGER_PATIENCE, error) &&
           fixes_prepare(desk->ledger, error) &&
           (typed == NULL || decision_find(desk->ledger, typed, &desk->proposal, error));
}

static bool prints_text(void) {
    return cli_prints_text(options.json, options.text);
}

static void print(const json_t *record, void (*display)(struct buffer *, const json_t *)) {
    AUTO_BUFFER out = {0};
    if (!prints_text()) {
        tree_write(&out, record);
        buffer_add_byte(&out, '\n');
    } else if (display != NULL) {
        display(&out, record);
    }
    write_fully(STDOUT_FILENO, out.data, out.length); /* The terminal may have hung up. */
}

static bool annotate(const struct desk *desk, const json_t *proposal, json_t **annotated,
                     struct error *error) {
    const char *standing;
    if (!decision_standing(desk->ledger, proposal, &standing, error))
        return false;
    *annotated = display_annotate(desk->config, proposal, standing);
    return true;
}

static void mention_freeze(const struct desk *desk) {
    struct error frozen;
    if (!freeze_check(desk->ledger, &frozen))
        complain("%s", frozen.message);
}

static void list_one(void *context, const char *line, size_t length) {
    (void)length;
    struct desk *desk = context;
    json_auto_t *proposal = tree_parse(line);
    json_auto_t *annotated = NULL;
    desk->failed = desk->failed || !annotate(desk, proposal, &annotated, desk->error);
    if (annotated != NULL && (options.all || field_is(annotated, "state", "waiting"))) {
        print(annotated, display_row);
        desk->shown++;
    }
}

static bool run_list(const struct invocation *invocation, struct error *error) {
    AUTO_DESK desk = {.error = error};
    AUTO_LIST kinds = {0};
    list_add(&kinds, "proposal");
    if (!desk_open(&desk, invocation->config, NULL, error) ||
        !query_kinds(desk.ledger, &kinds, list_one, &desk, error) || desk.failed)
        return false;
    if (desk.shown == 0 && prints_text())
        puts("No proposal is waiting.");
    mention_freeze(&desk);
    return true;
}

static bool run_show(const struct invocation *invocation, struct error *error) {
    AUTO_DESK desk = {0};
    json_auto_t *annotated = NULL;
    if (!desk_open(&desk, invocation->config, invocation->operands[0], error) ||
        !annotate(&desk, desk.proposal, &annotated, error))
        return false;
    print(annotated, display_proposal);
    mention_freeze(&desk);
    return true;
}

static bool check_key_given(const char *verb, struct error *error) {
    return options.key != NULL ||
           fail(error, EX_USAGE, "%s needs --key: your SSH key, or its .pub with an agent", verb);
}

static bool carry_out(const struct desk *desk, const char *config_path, json_t *approval,
                      struct error *error) {
    json_auto_t *execution = NULL;
    if (!execute_fix(desk->ledger, config_path, desk->proposal, approval, &execution, error))
        return false;
    wake_after_verb(desk->ledger, desk->config);
    if (!execute_left_waiting(execution))
        print(approval, execution == NULL ? display_endorsement : NULL);
    if (execution == NULL)
        return true;
    print(execution, display_execution);
    if (field_is(execution, "outcome", "done"))
        return true;
    if (execute_left_waiting(execution))
        return fail(error, EX_NOPERM, "%s; nothing ran, and the proposal still waits",
                    field_text(execution, "reason"));
    return field_is(execution, "outcome", "failed")
               ? fail(error, EX_SOFTWARE, "the fix failed")
               : fail(error, EX_SOFTWARE, "the fix stopped: %s", field_text(execution, "reason"));
}

static bool run_approve(const struct invocation *invocation, struct error *error) {
    AUTO_DESK desk = {0};
    if (!check_key_given("approve", error) ||
        !desk_open(&desk, invocation->config, invocation->operands[0], error) ||
        !decision_may_approve(desk.ledger, desk.config, desk.proposal, error))
        return false;
    json_auto_t *shown = display_annotate(desk.config, desk.proposal, "waiting");
    if (!options.yes && !ask_consent(shown, "Sign this and run it?", error))
        return false;
    json_auto_t *approval = decision_new(desk.proposal, "approved");
    return signature_make(approval, desk.proposal, options.key, signature_life(desk.config),
                          error) &&
           carry_out(&desk, invocation->config_path, approval, error);
}

/* The node may shorten a signature's life; only the person may lengthen it. */
static bool choose_life(const json_t *proposal, int64_t *life, struct error *error) {
    const int64_t allowed = field_integer(proposal, "life_ms");
    *life = allowed > 0 && allowed < SIGNATURE_LIFE ? allowed : SIGNATURE_LIFE;
    return options.life == NULL || (duration_parse(options.life, life) && *life > 0) ||
           fail(error, EX_USAGE, "--life: \"%s\" is not a duration like 10m", options.life);
}

static bool run_sign(const struct invocation *invocation, struct error *error) {
    json_auto_t *proposal = NULL;
    int64_t life;
    if (!check_key_given("sign", error) ||
        !ask_read(invocation->operands[0], "proposal", "hook-approve show --json", &proposal,
                  error) ||
        !choose_life(proposal, &life, error) || !proposal_check(proposal, error))
        return false;
    if (*field_text(proposal, "state") != '\0' && !field_is(proposal, "state", "waiting"))
        return fail(error, EX_NOPERM, "this proposal is %s, so a signature would be of no use",
                    field_text(proposal, "state"));
    AUTO_FREE char *question =
        xformat("You sign each step with its host, risk, blast radius and undo; the rest is the "
                "node's word.\nWhoever holds the signature can have these steps run once, within "
                "%s.\nSign this?",
                duration_format(life).text);
    if (!options.yes && !ask_consent(proposal, question, error))
        return false;
    json_auto_t *approval = decision_for_submitting(proposal);
    if (!signature_make(approval, proposal, options.key, life, error))
        return false;
    AUTO_FREE char *line = tree_text(approval);
    puts(line);
    return true;
}

static bool run_submit(const struct invocation *invocation, struct error *error) {
    AUTO_DESK desk = {0};
    json_auto_t *handed_in = NULL;
    json_auto_t *approval = NULL;
    if (!ask_read(invocation->operands[0], "approval", "hook-approve sign", &handed_in, error))
        return false;
    if (*field_text(handed_in, "signature") == '\0')
        return fail(error, EX_NOPERM, "there is no signature");
    if (*field_text(handed_in, "proposal") == '\0')
        return fail(error, EX_DATAERR, "the approval names no proposal");
    return desk_open(&desk, invocation->config, field_text(handed_in, "proposal"), error) &&
           decision_from_signed(desk.proposal, handed_in, &approval, error) &&
           carry_out(&desk, invocation->config_path, approval, error);
}

static bool run_plan(const struct invocation *invocation, struct error *error) {
    return plan_sign(&(struct plan_order){.path = invocation->operands[0],
                                          .node = options.node,
                                          .key = options.key,
                                          .life = options.life,
                                          .yes = options.yes},
                     error);
}

static bool announce(const struct desk *desk, const json_t *record, const char *sentence,
                     struct error *error) {
    if (!ledger_commit(desk->ledger, error) || !ledger_sync(desk->ledger, error))
        return false;
    print(record, NULL);
    if (prints_text())
        puts(sentence);
    return true;
}

static bool run_reject(const struct invocation *invocation, struct error *error) {
    AUTO_DESK desk = {0};
    if (!desk_open(&desk, invocation->config, invocation->operands[0], error))
        return false;
    json_auto_t *approval = decision_new(desk.proposal, "rejected");
    field_set_text(approval, "reason", options.reason);
    if (!decision_reject(desk.ledger, desk.proposal, approval, error) ||
        !announce(&desk, approval, "Rejected. It will never run.", error))
        return false;
    wake_after_verb(desk.ledger, desk.config);
    return true;
}

/* A slip in a rule must not disable the brake. */
static bool set_frozen(const struct invocation *invocation, bool frozen, const char *sentence,
                       struct error *error) {
    AUTO_CONFIG config = {0};
    AUTO_DESK desk = {0};
    json_auto_t *freeze = freeze_new(frozen, options.reason);
    return config_salvage(&config, invocation->config_path, error) &&
           desk_open(&desk, &config, NULL, error) && freeze_keep(desk.ledger, freeze, error) &&
           announce(&desk, freeze, sentence, error);
}

static bool run_freeze(const struct invocation *invocation, struct error *error) {
    return set_frozen(invocation, true,
                      "Frozen. No step of any fix will start until: hook-approve thaw", error);
}

static bool run_thaw(const struct invocation *invocation, struct error *error) {
    return set_frozen(invocation, false, "Thawed. Fixes can be approved again.", error);
}

static bool run_export(const struct invocation *invocation, struct error *error) {
    AUTO_DESK desk = {0};
    return desk_open(&desk, invocation->config, NULL, error) &&
           export_approval(desk.ledger, invocation->operands[0], invocation->operands[1], error);
}

static bool run_execute(const struct invocation *invocation, struct error *error) {
    return (options.check ? executor_introduce : executor_serve)(invocation->config_path, error);
}

static bool run_filter(const struct invocation *invocation, struct error *error) {
    return approve_filter(invocation->config, error);
}

static bool run_worker(const struct invocation *invocation, struct error *error) {
    return approve_work(invocation->config_path, error);
}

static const struct cli_verb verbs[] = {
    {.name = "",
     .help = "act on pressed buttons, and say whether each fix held",
     .run = run_filter},
    {.name = "list", .synopsis = "[-a]", .help = "list the proposals that wait", .run = run_list},
    {"show", "ID", "show exactly what a proposal would run", 1, 1, .run = run_show},
    {"approve", "--key SSH_KEY [--yes] ID", "sign a proposal and run it", 1, 1, .run = run_approve},
    {"reject", "[--reason TEXT] ID", "refuse a proposal for good", 1, 1, .run = run_reject},
    {"sign", "--key SSH_KEY [--life DURATION] [--yes] [FILE]",
     "on any machine, sign what \"show --json\" printed", 0, 1, true, run_sign},
    {"submit", "[FILE]", "hand in what \"sign\" printed, and run the fix", 0, 1, .run = run_submit},
    {"plan", "--node NAME --key SSH_KEY [--life DURATION] [--yes] [FILE]",
     "sign a plan for a work node; see hookline-work(7)", 0, 1, true, run_plan},
    {"freeze", "[--reason TEXT]", "stop all fixes", 0, 0, true, run_freeze},
    {"thaw", "[--reason TEXT]", "allow them again", 0, 0, true, run_thaw},
    {"export", "ID FOLDER", "write out an approval for ssh-keygen to verify", 2, 2,
     .run = run_export},
    {"execute", "[--check]", "be the executor, for sudo or sshd; see hookline-executor(7)", 0, 0,
     true, run_execute},
    {"work", "LANE", NULL, 1, 1, .loads_own_config = true, .run = run_worker},
    {0},
};

#define PRINTING_VERBS "list show approve reject submit freeze thaw"

static const struct cli_option option_table[] = {
    {"all", 'a', NULL, "list decided and void proposals too", "list", .flag = &options.all},
    {"check", 'n', NULL, "only check the executor's files, and print its key", "execute",
     .flag = &options.check},
    {"json", 0, NULL, "print JSON lines, even on a terminal", PRINTING_VERBS " sign",
     .flag = &options.json},
    {"key", 'k', "SSH_KEY", "sign with this key, or with the agent's key of this .pub",
     "approve plan sign", .value = &options.key},
    {"life", 0, "DURATION", "how long the signature lasts", "plan sign", .value = &options.life},
    {"node", 0, "NAME", "the work node that may carry it out", "plan", .value = &options.node},
    {"reason", 'r', "TEXT", "record why", "reject freeze thaw", .value = &options.reason},
    {"text", 0, NULL, "print for people, even into a pipe", PRINTING_VERBS, .flag = &options.text},
    {"yes", 'y', NULL, "do not ask before signing", "approve plan sign", .flag = &options.yes},
    {0},
};

int main(int argc, char *argv[]) {
    static const struct cli_program program = {.name = "hook-approve",
                                               .purpose = "sign, run and verify fixes",
                                               .verbs = verbs,
                                               .options = option_table};
    return cli_main(&program, argc, argv);
}
