#include "executor/executor.h"

#include "approve/allow.h"
#include "approve/ask.h"
#include "approve/delegate.h"
#include "approve/freeze.h"
#include "approve/progress.h"
#include "approve/step.h"
#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "executor/order.h"
#include "executor/settings.h"
#include "ledger/lock.h"
#include "ledger/node.h"
#include "ledger/store.h"
#include "record/proposal.h"

#include <stdio.h>
#include <unistd.h>

enum { REQUEST_SECONDS = 30, MOST_SENT = 12 * 1024, KEY_FILE_LIMIT = 4096 };

static bool read_order(struct order *order, const json_t *request, struct error *error) {
    if (field_integer(request, "protocol") != EXECUTOR_PROTOCOL)
        return fail(error, EX_PROTOCOL, "this executor speaks protocol %d; upgrade the older side",
                    EXECUTOR_PROTOCOL);
    order->for_real = field_is(request, "ask", "run");
    order->proposal = json_object_get(request, "proposal");
    order->place = (size_t)field_integer(request, "step") - 1;
    order->approvals = json_object_get(request, "approvals");
    order->vouchers = json_object_get(request, "vouchers");
    if (!order->for_real && !field_is(request, "ask", "check"))
        return fail(error, EX_DATAERR, "the request asks neither to check nor to run");
    return proposal_check(order->proposal, error) &&
           (proposal_step(order->proposal, order->place) != NULL ||
            fail(error, EX_DATAERR, "the proposal has no such step"));
}

static bool check_name(const struct config *config, const json_t *step, struct error *error) {
    AUTO_LIST names = {0};
    executor_names(config, &names);
    AUTO_FREE char *known = list_join(&names, " or ");
    return list_has(&names, field_text(step, "host")) ||
           fail(error, EX_NOPERM, "the step is for the host \"%s\", and this is %s",
                field_text(step, "host"), known);
}

/* The node's word cannot choose the user, but the person was shown it, so it must be true. */
static bool check_user(const struct config_section *rule, const char *shown, struct error *error) {
    const char *name = config_text(rule, "user", "");
    const struct passwd *user = getpwnam(name);
    if (user == NULL)
        return fail(error, EX_NOPERM, "[fix %s] names the user %s, who does not exist here",
                    rule->name, name);
    if (*shown != '\0' && !text_is(shown, name))
        return fail(error, EX_NOPERM, "[fix %s] runs this as %s, but the node's rule says %s",
                    rule->name, name, shown);
    return geteuid() == 0 || geteuid() == user->pw_uid ||
           fail(error, EX_NOPERM, "only root can run this as %s; start the executor by sudo", name);
}

static bool take_host(const struct order *order, struct claim *claim, struct error *error) {
    return claim_try(claim, order->config->state, "executor", "", error) &&
           (claim_held(claim) || fail(error, EX_TEMPFAIL, "another fix is running here"));
}

/* So that this host's own ledger shows who let it be changed, whatever becomes of the node's. */
static bool store_approvals(const struct order *order, struct error *error) {
    static const char *const by_key[] = {"proof", "actor", "statement", "key", "signature"};
    static const char *const by_press[] = {"proof", "actor", "statement", "via",
                                           "countersignature"};
    const char *proposal = field_text(order->proposal, "id");
    json_auto_t *copy = record_following("proposal", proposal, NULL);
    field_copy(copy, order->proposal, "episode");
    field_copy(copy, order->proposal, "steps");
    field_copy(copy, order->proposal, "digest");
    bool stored = store_tree(order->ledger, copy, error);
    for (size_t i = 0; stored && i < json_array_size(order->approvals); i++) {
        const json_t *given = json_array_get(order->approvals, i);
        json_auto_t *approval = record_following(
            "approval", id_derive(proposal, i == 0 ? "approval" : "endorsement").text, copy);
        field_set_text(approval, "proposal", proposal);
        field_set_text(approval, "decision", i == 0 ? "approved" : "endorsed");
        for (size_t k = 0; k < COUNT(by_key); k++)
            field_copy(approval, given, (field_is(given, "proof", "key") ? by_key : by_press)[k]);
        stored = store_tree(order->ledger, approval, error);
    }
    return stored;
}

static bool store_step(const struct order *order, json_t *step, struct error *error) {
    const char *proposal = field_text(order->proposal, "id");
    AUTO_FREE char *purpose = xformat("step %zu", order->place + 1);
    json_auto_t *steps = json_pack("[O]", step);
    json_auto_t *execution = progress_report(id_derive(proposal, purpose).text, order->proposal,
                                             json_array_get(order->approvals, 0), steps);
    field_set_text(execution, "approval", id_derive(proposal, "approval").text);
    field_set_integer(execution, "step", (int64_t)order->place + 1);
    return sequence_end(order, progress_succeeded(step), error) &&
           store_tree(order->ledger, execution, error) && ledger_commit(order->ledger, error) &&
           ledger_sync(order->ledger, error);
}

/* The node keeps only so much of what a command prints, and half a reply would be none. */
static void send_text(json_t *reply, const json_t *step, const char *key) {
    const char *text = field_text(step, key);
    const size_t length = strlen(text);
    field_set_text(reply, key, text);
    for (size_t kept = length / 2;; kept -= kept / 4) {
        AUTO_FREE char *encoded = tree_text(json_object_get(reply, key));
        if (strlen(encoded) <= MOST_SENT)
            return;
        const size_t head = utf8_fit(text, length, kept),
                     tail = utf8_fit(text, length, length - kept);
        AUTO_FREE char *cut =
            xformat("%.*s\n[%zu bytes cut]\n%s", (int)head, text, tail - head, text + tail);
        field_set_text(reply, key, cut);
    }
}

static bool run(const struct order *order, const struct config_section *rule, json_t *reply,
                struct error *error) {
    AUTO_NODE_KEY key = {0};
    json_auto_t *steps = progress_new(order->proposal);
    json_t *step = json_array_get(steps, order->place);
    const struct passwd *user = getpwnam(config_text(rule, "user", ""));
    if (user == NULL)
        return fail(error, EX_NOUSER, "the user of [fix %s] has gone", rule->name);
    step_see_through();
    if (!node_key_load(&key, order->config->state, error) || !sequence_begin(order, error) ||
        !store_approvals(order, error) || !ledger_commit(order->ledger, error) ||
        !ledger_sync(order->ledger, error))
        return false;
    step_run(step, rule, user);
    json_object_update(reply, step);
    json_object_del(reply, "argv");
    send_text(reply, step, "output");
    send_text(reply, step, "errors");
    AUTO_FREE char *voucher =
        step_vouch(&key, order->proposal, order_nonce(order), order->place, step);
    field_set_text(reply, "voucher", voucher);
    return store_step(order, step, error);
}

static bool answer(const struct config *config, const json_t *request, json_t *reply,
                   struct error *error) {
    AUTO_LEDGER *ledger = NULL;
    AUTO_CLAIM claim = CLAIM_NONE;
    struct order order = {.config = config};
    if (!read_order(&order, request, error))
        return false;
    const json_t *step = proposal_step(order.proposal, order.place);
    const struct config_section *rule = allow_find(config, step);
    if (!check_name(config, step, error) || !allow_check(config, step, error) ||
        !check_user(rule, field_text(request, "user"), error) || !consent_check(&order, error) ||
        !ledger_open(&ledger, config->state, LEDGER_CREATE, LEDGER_PATIENCE, error))
        return false;
    order.ledger = ledger;
    if (!sequence_prepare(ledger, error) || !take_host(&order, &claim, error) ||
        !freeze_check(ledger, error) || !sequence_check(&order, error) ||
        !consent_check_time(&order, error))
        return false;
    if (order.for_real)
        return run(&order, rule, reply, error);
    field_set_text(reply, "state", "ready");
    field_set_integer(reply, "timeout_ms", allow_timeout(rule));
    return true;
}

bool executor_serve(const char *config_path, struct error *error) {
    AUTO_CONFIG config = {0};
    json_auto_t *request = NULL;
    json_auto_t *reply = json_pack("{s:i}", "protocol", EXECUTOR_PROTOCOL);
    if (isatty(STDIN_FILENO))
        return fail(error, EX_USAGE, "execute takes requests from a node; you may want --check");
    alarm(REQUEST_SECONDS); /* A caller that says nothing must not keep a root process waiting. */
    const bool heard = ask_read("-", "order", "hook-approve approve", &request, error);
    alarm(0);
    const bool answered = heard && executor_settings_load(&config, config_path, error) &&
                          answer(&config, request, reply, error);
    if (!answered && !field_is(reply, "state", "ran"))
        progress_stop(reply, "refused", error->message);
    AUTO_FREE char *line = tree_text(reply);
    puts(line);
    return answered;
}

bool executor_introduce(const char *config_path, struct error *error) {
    AUTO_CONFIG config = {0};
    AUTO_NODE_KEY key = {0};
    AUTO_LIST names = {0};
    AUTO_BUFFER public_half = {0};
    AUTO_LEDGER *ledger = NULL; /* Made now, so that the host can be frozen before its first fix. */
    if (!executor_settings_load(&config, config_path, error) ||
        !ledger_open(&ledger, config.state, LEDGER_CREATE, LEDGER_PATIENCE, error) ||
        !node_key_load(&key, config.state, error))
        return false;
    config_foreach (rule, &config, "fix") {
        if (!check_user(rule, "", error))
            return fail(error, EX_CONFIG, "%s", error->message);
    }
    AUTO_FREE char *path = path_from(config.state, STATE_NODE_PUB);
    if (!file_read_text(path, KEY_FILE_LIMIT, &public_half, error))
        return false;
    executor_names(&config, &names);
    for (size_t i = 0; i < names.count; i++)
        printf("[peer %s]\nkey = %s", names.items[i], public_half.data);
    return true;
}
