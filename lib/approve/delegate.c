#include "approve/delegate.h"

#include "approve/allow.h"
#include "approve/progress.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/words.h"
#include "host/host.h"
#include "record/proposal.h"
#include "json/field.h"

/* For an executor to be reached and to make its checks, on top of the step's own time. */
#define PATIENCE MINUTE

struct commission commission_new(const struct config *config, const json_t *proposal,
                                 json_t *approval, json_t *endorsement) {
    return (struct commission){.config = config,
                               .proposal = proposal,
                               .approvals = json_pack("[O, O*]", approval, endorsement),
                               .vouchers = json_array(),
                               .timeouts = json_array()};
}

void commission_release(struct commission *commission) {
    json_decref(commission->approvals);
    json_decref(commission->vouchers);
    json_decref(commission->timeouts);
}

static const struct config_section *host_of(const struct config *config, const json_t *step) {
    return config_find(config, "host", field_text(step, "host"));
}

static const char *user_of(const struct config *config, const json_t *step) {
    return config_text(allow_find(config, step), "user", NULL);
}

bool delegate_is_needed(const struct config *config, const json_t *step) {
    return host_of(config, step) != NULL || user_of(config, step) != NULL;
}

/* An executor has signers of its own, and ours could be many. */
static json_t *without_rosters(const json_t *approvals) {
    json_t *copies = json_deep_copy(approvals);
    for (size_t i = 0; i < json_array_size(copies); i++)
        json_object_del(json_array_get(copies, i), "signers");
    return copies;
}

static char *request_for(const struct commission *commission, const char *ask, size_t place) {
    static const char *const sent[] = {"id", "episode", "steps", "digest"};
    const char *user = user_of(commission->config, proposal_step(commission->proposal, place));
    json_t *proposal = json_object();
    for (size_t i = 0; i < COUNT(sent); i++)
        field_copy(proposal, commission->proposal, sent[i]);
    json_auto_t *request = json_pack(
        "{s:s, s:i, s:s, s:I, s:o, s:o, s:o, s:O}", "kind", "order", "protocol", EXECUTOR_PROTOCOL,
        "ask", ask, "step", (json_int_t)place + 1, "user", tree_string(user), "proposal", proposal,
        "approvals", without_rosters(commission->approvals), "vouchers", commission->vouchers);
    return tree_text(request);
}

/* Like host_ssh, it fails only if the executor is sure not to have started. */
static bool call_here(const struct config *config, const char *request, int64_t timeout,
                      struct process_result *result, struct error *error) {
    const char *command = config_text(config_find(config, "approve", ""), "executor", NULL);
    AUTO_LIST argv = {0};
    if (command == NULL) {
        list_split(&argv, "sudo -n", " ");
        list_adopt(&argv, path_beside_program("hook-approve"));
        list_add(&argv, "execute");
    } else if (!words_split(command, "", &argv, error)) {
        return false;
    }
    process_run(
        &(struct process){
            .argv = argv.items, .input = request, .timeout = timeout, .isolated = true},
        result);
    return result->started || fail(error, EX_UNAVAILABLE, "%s", text_trim(result->errors.data));
}

/* A login shell may have printed something first, so the reply is the last line. */
static const char *last_line(struct buffer *printed) {
    const char *text = printed->data != NULL ? text_trim(printed->data) : "";
    return strrchr(text, '\n') != NULL ? strrchr(text, '\n') + 1 : text;
}

static json_t *made_up_reply(const char *state, const char *reason) {
    json_t *reply = json_object();
    progress_stop(reply, state, reason);
    return reply;
}

/* Returns a new reference to the reply; where none came, to one that says what is known. */
static json_t *exchange(const struct commission *commission, const char *ask, size_t place,
                        int64_t timeout) {
    const struct config_section *host =
        host_of(commission->config, proposal_step(commission->proposal, place));
    AUTO_FREE char *request = request_for(commission, ask, place);
    AUTO_RESULT result = {0};
    struct error error;
    if (!(host != NULL ? host_ssh(host, HOST_FIX, request, timeout, &result, &error)
                       : call_here(commission->config, request, timeout, &result, &error)))
        return made_up_reply("refused", error.message);
    json_auto_t *reply = tree_parse(last_line(&result.output));
    if (field_integer(reply, "protocol") > 0)
        return json_incref(reply);
    const char *said = last_line(&result.errors);
    const char *advice = text_starts(said, "sudo:") || strstr(said, "is not allowed to") != NULL
                             ? "; that host needs the sudoers line of hookline-executor(7), and "
                               "the caller in its group"
                             : "";
    AUTO_FREE char *reason = result.timed_out
                                 ? xformat("no answer came in %s", duration_format(timeout).text)
                                 : xformat("no answer came (exit %d)%s%.500s%s", result.exit_status,
                                           *said != '\0' ? ": " : "", said, advice);
    return made_up_reply("unknown", reason);
}

static void stop_at(json_t *step, const char *state, const json_t *reply) {
    AUTO_FREE char *reason = xformat("the executor on %s: %.900s", field_text(step, "host"),
                                     field_text(reply, "reason"));
    progress_stop(step, state, reason);
}

bool delegate_ask_ahead(struct commission *commission, json_t *steps) {
    for (size_t i = 0; i < json_array_size(steps); i++) {
        json_t *step = json_array_get(steps, i);
        json_auto_t *reply = delegate_is_needed(commission->config, step)
                                 ? exchange(commission, "check", i, PATIENCE)
                                 : NULL;
        if (reply != NULL && !field_is(reply, "state", "ready")) {
            stop_at(step, "refused", reply);
            return false;
        }
        const int64_t timeout = field_integer(reply, "timeout_ms");
        json_array_append_new(commission->timeouts,
                              json_integer(timeout > 0 && timeout < DAY ? timeout : DAY));
    }
    return true;
}

void delegate_run(struct commission *commission, size_t place, json_t *step) {
    static const char *const texts[] = {"state", "user", "output", "errors"};
    const int64_t timeout = json_integer_value(json_array_get(commission->timeouts, place));
    json_auto_t *reply = exchange(commission, "run", place, timeout + PATIENCE);
    if (!field_is(reply, "state", "ran") || !json_is_integer(json_object_get(reply, "exit"))) {
        stop_at(step, field_is(reply, "state", "refused") ? "refused" : "unknown", reply);
        return;
    }
    for (size_t i = 0; i < COUNT(texts); i++)
        field_set_text(step, texts[i], field_text(reply, texts[i]));
    field_copy(step, reply, "exit");
    field_set_integer(step, "duration_ms", field_integer(reply, "duration_ms"));
    if (json_is_true(json_object_get(reply, "timed_out")))
        field_copy(step, reply, "timed_out");
    json_array_append_new(commission->vouchers, tree_string(field_text(reply, "voucher")));
}
