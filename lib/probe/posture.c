#include "probe/posture.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/utf8.h"
#include "config/work.h"
#include "probe/posture_check.h"
#include "probe/reach.h"
#include "sandbox/places.h"
#include "json/field.h"

#include <errno.h>
#include <unistd.h>

#define CHECK_TIMEOUT (15 * SECOND)

enum { REASON_LIMIT = 240, MOST_SHOWN = 4 };

/* Each runs unasked, on what commands can reach, unless a section asks for it. */
static const struct {
    const char *name;
    enum posture_result (*run)(struct posture_check *check);
} shipped[] = {
    {"docker", posture_docker}, {"sudo", posture_sudo}, {"kubernetes", posture_kubernetes}};

static const char *const result_names[] = {[POSTURE_NARROW] = "narrow",
                                           [POSTURE_WIDE] = "wide",
                                           [POSTURE_UNKNOWN] = "unknown",
                                           [POSTURE_UNANSWERED] = "unanswered"};

struct proof {
    struct sandbox *sandbox;
    const struct config *config;
    const char *declared;
    json_t *checks;
    json_t *notes;
    struct error refusal; /* The first; its status is 0 while there is none. */
    json_t *unanswered;   /* Borrowed from checks. */
};

void posture_add_reason(struct posture_check *check, const struct process_result *result) {
    AUTO_LIST lines = {0};
    list_split(&lines, buffer_text(&result->errors), "\n");
    const char *last = lines.count > 0 ? lines.items[lines.count - 1] : NULL;
    if (result->timed_out)
        buffer_printf(&check->detail, "no answer in %s", duration_format(result->duration).text);
    else if (last == NULL)
        buffer_printf(&check->detail, "exit status %d", result->exit_status);
    else
        buffer_add(&check->detail, last, utf8_fit(last, strlen(last), REASON_LIMIT));
}

void posture_add_some(struct posture_check *check, const struct list *items) {
    for (size_t i = 0; i < items->count && i < MOST_SHOWN; i++) {
        const char *item = items->items[i];
        buffer_printf(&check->detail, "%s%.*s", i > 0 ? ", " : "",
                      (int)utf8_fit(item, strlen(item), REASON_LIMIT / 2), item);
    }
    if (items->count > MOST_SHOWN)
        buffer_printf(&check->detail, " and %zu more", items->count - MOST_SHOWN);
}

static void run_check(struct proof *proof, const char *name, const struct config_section *section,
                      enum posture_result (*run)(struct posture_check *)) {
    const int64_t timeout = reach_command_timeout(proof->config);
    struct posture_check check = {
        .sandbox = proof->sandbox,
        .section = section,
        .may_write = config_work(proof->config) != NULL,
        .timeout = timeout > 0 && timeout < CHECK_TIMEOUT ? timeout : CHECK_TIMEOUT};
    const enum posture_result result = run(&check);
    AUTO_FREE char *detail = buffer_detach(&check.detail);
    json_array_append_new(proof->checks,
                          json_pack("{s:o, s:s, s:o}", "check", tree_string(name), "result",
                                    result_names[result], "detail", tree_string(detail)));
    if (result == POSTURE_UNANSWERED) {
        proof->unanswered = json_array_get(proof->checks, json_array_size(proof->checks) - 1);
        tree_append(proof->notes,
                    "The network and sockets stay closed, since the check \"%s\" could not prove "
                    "the credentials %s: %s.",
                    name, proof->declared, detail);
    } else if (result == POSTURE_WIDE && proof->refusal.status == 0) {
        error_set(&proof->refusal, EX_NOPERM,
                  "Nothing was run: this node is wider than its %s posture, since %s.",
                  proof->declared, detail);
    } else if (result == POSTURE_UNKNOWN && proof->refusal.status == 0) {
        error_set(&proof->refusal, EX_UNAVAILABLE,
                  "Nothing was run: the check [posture %s] could not be made: %s.", name, detail);
    }
}

static void run_checks(struct proof *proof) {
    for (size_t i = 0; i < COUNT(shipped); i++) {
        bool asked = false;
        config_foreach (section, proof->config, "posture") {
            if (config_text(section, "run", NULL) == NULL &&
                text_is(config_text(section, "check", section->name), shipped[i].name)) {
                run_check(proof, section->name, section, shipped[i].run);
                asked = true;
            }
        }
        if (!asked)
            run_check(proof, shipped[i].name, NULL, shipped[i].run);
    }
    config_foreach (section, proof->config, "posture") {
        if (config_text(section, "run", NULL) != NULL)
            run_check(proof, section->name, section, posture_command);
    }
}

/* Prints y or n for each path. */
static int print_access(const struct list *paths, int wanted) {
    for (size_t i = 0; i < paths->count; i++) {
        const char answer = access(paths->items[i], wanted) == 0 ? 'y' : 'n';
        if (write(STDOUT_FILENO, &answer, 1) != 1)
            return 1;
    }
    return 0;
}

static int print_readable(const void *paths) {
    return print_access(paths, R_OK);
}

static int print_writable(const void *paths) {
    return print_access(paths, W_OK);
}

static void note_what_is_unwritable(struct proof *proof) {
    const struct sandbox *sandbox = proof->sandbox;
    AUTO_RESULT result = {0};
    if (sandbox->writable.count > 0)
        sandbox_call(sandbox, print_writable, &sandbox->writable, &result);
    for (size_t i = 0; i < result.output.length && i < sandbox->writable.count; i++) {
        if (result.output.data[i] != 'y')
            tree_append(proof->notes,
                        "Commands cannot write %s, though [work] lists it. It must exist, and its "
                        "permissions must let %s write.",
                        sandbox->writable.items[i], sandbox->identity.name);
    }
}

static void note_what_is_closed(struct proof *proof) {
    const struct sandbox *sandbox = proof->sandbox;
    AUTO_RESULT result = {0};
    if (sandbox->named.count > 0)
        sandbox_call(sandbox, print_readable, &sandbox->named, &result);
    for (size_t i = 0; i < result.output.length && i < sandbox->named.count; i++) {
        const char *path = sandbox->named.items[i];
        if (result.output.data[i] == 'y' && !places_within(path, &sandbox->hidden))
            continue;
        AUTO_FREE char *advice = access(path, F_OK) != 0 && errno == ENOENT
                                     ? xstrdup("It does not exist.")
                                     : reach_advice_on(sandbox, path);
        tree_append(proof->notes, "Commands cannot read %s, though [%s] lists it. %s", path,
                    list_has(&sandbox->writable, path) ? "work" : "probe", advice);
    }
    for (size_t i = 0; i < sandbox->openings.unresolved.count; i++)
        tree_append(proof->notes,
                    "\"connect = %s\" stays closed, since the name could not be looked up.",
                    sandbox->openings.unresolved.items[i]);
}

static json_t *describe(const struct proof *proof, const struct trial *trial) {
    int refused = 0;
    for (size_t i = 0; i < attempt_count; i++)
        refused += trial->attempts[i].verdict == TRIAL_REFUSED;
    AUTO_LIST openings = {0};
    openings_list(&proof->sandbox->openings, &openings);
    return json_pack("{s:s, s:i, s:o, s:o, s:i, s:O, s:O}", "posture", proof->declared, "landlock",
                     proof->sandbox->landlock_version, "user",
                     tree_string(proof->sandbox->identity.name), "openings",
                     tree_from_list(&openings), "refused", refused, "checks", proof->checks,
                     "notes", proof->notes);
}

static bool want_of_sandbox(struct error *error) {
    return fail(error, error->status, "Nothing was run, for want of a sandbox: %s.",
                error->message);
}

static bool prove(struct sandbox *sandbox, const struct config *config, bool full,
                  struct trial *trial, json_t **measured, struct error *error) {
    *measured = NULL;
    if (!reach_plan_sandbox(sandbox, config, error) || !trial_run(sandbox, full, trial, error))
        return want_of_sandbox(error);
    json_auto_t *checks = json_array();
    json_auto_t *notes = json_array();
    struct proof proof = {.sandbox = sandbox,
                          .config = config,
                          .checks = checks,
                          .notes = notes,
                          .declared = config_work(config) != NULL ? "danger-only" : "read-only"};
    if (trial_holds(sandbox, trial, &proof.refusal)) {
        note_what_is_closed(&proof);
        note_what_is_unwritable(&proof);
        run_checks(&proof);
    } else {
        want_of_sandbox(&proof.refusal);
    }
    if (proof.unanswered != NULL)
        sandbox_close_openings(sandbox);
    *measured = describe(&proof, trial);
    if (proof.unanswered != NULL)
        json_object_set(*measured, "unanswered", proof.unanswered);
    if (config_work(config) != NULL)
        json_object_set_new(*measured, "write", tree_from_list(&sandbox->writable));
    return proof.refusal.status == 0 ||
           fail(error, proof.refusal.status, "%s", proof.refusal.message);
}

bool posture_prove(struct sandbox *sandbox, const struct config *config, json_t **measured,
                   struct error *error) {
    struct trial trial;
    if (prove(sandbox, config, false, &trial, measured, error))
        return true;
    json_decref(*measured);
    *measured = NULL;
    return false;
}

bool posture_prove_fully(struct sandbox *sandbox, const struct config *config, struct trial *trial,
                         json_t **measured, struct error *error) {
    return prove(sandbox, config, true, trial, measured, error);
}
