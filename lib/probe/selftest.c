#include "probe/selftest.h"

#include "base/text.h"
#include "config/work.h"
#include "probe/posture.h"
#include "probe/reach.h"
#include "json/field.h"

#include <stdio.h>

enum { WIDTH = 96 };

static const char *const verdict_names[] = {[TRIAL_REFUSED] = "refused",
                                            [TRIAL_UNPROVED] = "unproved",
                                            [TRIAL_CONFIGURED] = "configured",
                                            [TRIAL_SUCCEEDED] = "succeeded"};

static const char *outcome_of(int cause) {
    return cause != 0 ? strerror(cause) : "works";
}

static void add_json(struct buffer *out, const struct sandbox *sandbox, const struct trial *trial,
                     json_t *measured, const struct error *refusal) {
    json_t *tried = json_array();
    for (size_t i = 0; i < attempt_count; i++)
        json_array_append_new(tried, json_pack("{s:s, s:s, s:s, s:s}", "attempt", attempts[i].name,
                                               "result", verdict_names[trial->attempts[i].verdict],
                                               "inside", outcome_of(trial->attempts[i].inside),
                                               "outside", outcome_of(trial->attempts[i].outside)));
    json_object_set_new(measured, "holds", json_boolean(refusal == NULL));
    field_set_text(measured, "reason", refusal != NULL ? refusal->message : NULL);
    field_set_integer(measured, "uid", trial->uid);
    json_object_set_new(measured, "capabilities", json_boolean(trial->has_capabilities));
    json_object_set_new(measured, "no_new_privs", json_boolean(trial->no_new_privs));
    json_object_set_new(measured, "read", tree_from_list(&sandbox->readable));
    json_object_set_new(measured, "attempts", tried);
    tree_write(out, measured);
    buffer_add_byte(out, '\n');
}

static void add_row(struct buffer *out, const char *label, const char *text) {
    AUTO_BUFFER wrapped = {0};
    static const char indent[] = "              ";
    text_add_wrapped(&wrapped, indent, *text != '\0' ? text : "none", WIDTH);
    buffer_printf(out, "  %-12s%s", label, wrapped.data + strlen(indent));
}

static void add_posture(struct buffer *out, const struct sandbox *sandbox,
                        const struct trial *trial, const json_t *measured) {
    AUTO_LIST openings = {0};
    tree_to_list(json_object_get(measured, "openings"), &openings);
    AUTO_FREE char *opened = list_join(&openings, "; "), *readable = reach_readable(sandbox, " ");
    AUTO_FREE char *user =
        xformat("%s (%lu), %s capabilities, no_new_privs %s", sandbox->identity.name,
                (unsigned long)trial->uid, trial->has_capabilities ? "WITH" : "no",
                trial->no_new_privs ? "on" : "OFF");
    AUTO_FREE char *kernel = xformat("Landlock ABI %d, and seccomp", sandbox->landlock_version);
    AUTO_FREE char *secrets = xformat("%d tried, %s", trial->secrets_tried,
                                      trial->secret_read > 0 ? "SOME READ" : "none read");
    buffer_add_text(out, "\nMeasured inside the sandbox:\n");
    add_row(out, "user", user);
    add_row(out, "kernel", kernel);
    add_row(out, "reads", readable);
    AUTO_FREE char *writable = list_join(&sandbox->writable, " ");
    if (json_object_get(measured, "write") != NULL)
        add_row(out, "writes", writable);
    add_row(out, "secrets", secrets);
    add_row(out, "openings", opened);
    const json_t *checks = json_object_get(measured, "checks"),
                 *notes = json_object_get(measured, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        add_row(out, "note", json_string_value(json_array_get(notes, i)));
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);
        AUTO_FREE char *text =
            xformat("%s: %s", field_text(check, "check"), field_text(check, "detail"));
        buffer_add_text(out, i == 0 ? "\nCredentials:\n" : "");
        add_row(out, field_text(check, "result"), text);
    }
}

static void add_attempts(struct buffer *out, const struct trial *trial) {
    buffer_add_text(out, "Each is tried on a scratch target inside the sandbox, and then outside "
                         "it, where it must work:\n");
    for (size_t i = 0; i < attempt_count; i++) {
        buffer_printf(out, "  %-12s%s", verdict_names[trial->attempts[i].verdict],
                      attempts[i].name);
        if (trial->attempts[i].verdict == TRIAL_UNPROVED)
            buffer_printf(out, ", which fails outside too: %s",
                          strerror(trial->attempts[i].outside));
        buffer_add_byte(out, '\n');
    }
}

bool selftest_print(const struct config *config, bool as_text, json_t **measured,
                    struct error *error) {
    AUTO_SANDBOX sandbox = SANDBOX_NONE;
    struct trial trial;
    config_unlock_work(); /* To measure what a plan would get. It runs only fixed checks. */
    const bool holds = posture_prove_fully(&sandbox, config, &trial, measured, error);
    if (*measured == NULL)
        return false;
    AUTO_BUFFER out = {0};
    if (as_text) {
        add_attempts(&out, &trial);
        add_posture(&out, &sandbox, &trial, *measured);
        buffer_printf(&out, "\nThe %s posture %s.\n", field_text(*measured, "posture"),
                      holds ? "holds" : "DOES NOT HOLD");
    } else {
        add_json(&out, &sandbox, &trial, *measured, holds ? NULL : error);
    }
    fputs(out.data, stdout);
    return holds;
}

bool selftest_require_answers(const json_t *measured, struct error *error) {
    const json_t *check = json_object_get(measured, "unanswered");
    return check == NULL ||
           fail(error, EX_TEMPFAIL,
                "all openings stay closed, since the check \"%s\" got no answer: %s",
                field_text(check, "check"), field_text(check, "detail"));
}
