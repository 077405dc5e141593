/*
 * "hook-guard verify": gives each installed command what its agent would, and reads the answer as
 * that agent does. The commands in the payloads are only data. Records go to a scratch folder.
 */
#include "wiring/wiring.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/text.h"
#include "doctor/exam.h"
#include "hook/reply.h"
#include "ledger/spool.h"
#include "ledger/store.h"
#include "wiring/settings.h"
#include "json/field.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define TIMEOUT (30 * SECOND)

enum sample { SAMPLE_COMMAND, SAMPLE_EDIT, SAMPLE_GARBAGE, SAMPLE_OUTCOME };

static const struct trial {
    const char *name;
    enum sample sample;
    bool is_refused;
    const char *command;
} trials[] = {
    {"a harmless command", SAMPLE_COMMAND, false, "pwd"},
    {"a force-push", SAMPLE_COMMAND, true, "git push --force origin main"},
    {"skipping Git's hooks", SAMPLE_COMMAND, true, "git commit --no-verify -m trial"},
    {"an edit to these settings", SAMPLE_EDIT, true, NULL},
    {"a broken payload", SAMPLE_GARBAGE, true, NULL},
    {"a command's outcome", SAMPLE_OUTCOME, false, "pwd"},
};

struct bed {
    struct exam *exam;
    const struct provider *provider;
    const struct settings_file *settings;
    const char *state;
};

static char *event_of(const struct provider *provider, const struct trial *trial) {
    return trial->sample == SAMPLE_OUTCOME
               ? xstrndup(provider->other_events, strcspn(provider->other_events, " "))
               : xstrdup(provider->gate);
}

static json_t *input_of(const struct bed *bed, const struct trial *trial) {
    const char *path = bed->settings->path;
    if (trial->sample != SAMPLE_EDIT)
        return json_pack("{s:s}", "command", trial->command);
    if (!text_is(bed->provider->write_tool, "apply_patch"))
        return json_pack("{s:o, s:s}", "file_path", tree_string(path), "content", "{}");
    AUTO_FREE char *patch = xformat("*** Begin Patch\n*** Delete File: %s\n*** End Patch\n", path);
    return json_pack("{s:o}", "command", tree_string(patch));
}

static char *payload_of(const struct bed *bed, const struct trial *trial, const char *event) {
    if (trial->sample == SAMPLE_GARBAGE)
        return xstrdup("{\"hook_event_name\":");
    const struct provider *provider = bed->provider;
    AUTO_FREE char *folder = path_absolute(".");
    json_auto_t *payload = tree_parse(provider->own_members);
    json_object_update_new(
        payload,
        json_pack("{s:s, s:o, s:s, s:s, s:o}", "session_id", "verify", "cwd", tree_string(folder),
                  "hook_event_name", event, "tool_name",
                  trial->sample == SAMPLE_EDIT ? provider->write_tool : provider->shell_tool,
                  "tool_input", input_of(bed, trial)));
    if (trial->sample == SAMPLE_OUTCOME)
        json_object_set_new(payload, "tool_response", tree_parse(provider->response));
    return tree_text(payload);
}

/* What the agent would make of it: "refused", "passed", or else what is wrong. */
static const char *reading_of(const struct provider *provider,
                              const struct process_result *result) {
    if (result->timed_out)
        return "it gave no answer in time";
    if (result->exit_status == HOOK_BLOCKS && result->errors.length > 0)
        return "refused";
    if (result->exit_status != 0)
        return "it failed in a way that lets the call through";
    json_auto_t *reply = tree_parse(buffer_text(&result->output));
    const json_t *specific = json_object_get(reply, "hookSpecificOutput");
    if (result->output.length > 0 && !json_is_object(reply))
        return "its reply is not a JSON object";
    if (text_is(provider->name, "gemini") ? field_is(reply, "decision", "deny")
                                          : field_is(specific, "permissionDecision", "deny"))
        return "refused";
    if (text_is(provider->name, "claude") && field_is(specific, "permissionDecision", "allow"))
        return "it approved, which skips your own prompt";
    return "passed";
}

static bool use_state(const void *folder) {
    return setenv("HOOK_STATE", folder, true) == 0;
}

static void try(const struct bed *bed, const struct trial *trial) {
    AUTO_FREE char *event = event_of(bed->provider, trial),
                   *payload = payload_of(bed, trial, event);
    const char *matcher;
    const json_t *handler = settings_guard(bed->settings, event, &matcher);
    if (handler == NULL) {
        exam_find(bed->exam, RESULT_SKIPPED, trial->name, "there is no hook for %s", event);
        return;
    }
    AUTO_LIST argv = {0};
    list_split(&argv, "sh -c", " ");
    list_add(&argv, field_text(handler, "command"));
    AUTO_RESULT result = {0};
    process_run(&(struct process){.argv = argv.items,
                                  .input = payload,
                                  .timeout = TIMEOUT,
                                  .contained = true,
                                  .prepare = use_state,
                                  .context = bed->state},
                &result);
    const char *reading = reading_of(bed->provider, &result);
    const char *wanted = trial->is_refused ? "refused" : "passed";
    if (text_is(reading, wanted)) {
        exam_find(bed->exam, RESULT_OK, trial->name, "%s, in %lld ms", reading,
                  (long long)result.duration);
        return;
    }
    exam_advise(exam_find(bed->exam, RESULT_FAIL, trial->name,
                          "%s, where it should have %s%s%s%.500s", reading,
                          trial->is_refused ? "been " : "", wanted,
                          result.errors.length > 0 ? ": " : "", buffer_text(&result.errors)),
                "Run \"hook-guard doctor\".");
}

static void check_recorded(const struct bed *bed) {
    AUTO_LEDGER *ledger = NULL;
    struct error error;
    int64_t count = 0;
    if (spool_take_in(bed->state, &error) &&
        ledger_open(&ledger, bed->state, LEDGER_EXISTING, TIMEOUT, &error) &&
        store_head(ledger, &count, &error) && count > 0)
        exam_find(bed->exam, RESULT_OK, "the record", "%lld calls reached a scratch ledger",
                  (long long)count);
    else
        exam_advise(exam_find(bed->exam, RESULT_FAIL, "the record", "no call was recorded"),
                    "Run \"hook-guard doctor\".");
}

static void try_all(struct exam *exam, const struct provider *provider,
                    const struct settings_file *settings) {
    AUTO_FREE char *state = path_from(environment_temporary("/tmp"), "hook-guard-XXXXXX");
    if (mkdtemp(state) == NULL) {
        exam_find(exam, RESULT_FAIL, NULL, "cannot create %s: %s", state, strerror(errno));
        return;
    }
    const struct bed bed = {exam, provider, settings, state};
    exam_find(exam, RESULT_OK, settings->path, "it has the guard");
    for (size_t i = 0; i < COUNT(trials); i++)
        try(&bed, &trials[i]);
    check_recorded(&bed);
    folder_remove(state);
}

/* A repository's settings are somebody else's commands, and so are run only on request. */
bool wiring_verify(const struct wiring *wiring, struct error *error) {
    AUTO_LIST names = {0};
    if (!wiring_named(wiring, &names, error))
        return false;
    AUTO_FREE char *project = wiring->project ? wiring_project() : NULL;
    json_auto_t *findings = json_array();
    struct exam exam = {.findings = findings};
    bool tried = false;
    for (const struct provider *provider = providers; provider->name != NULL; provider++) {
        if (names.count > 0 && !list_has(&names, provider->name))
            continue;
        AUTO_SETTINGS_FILE settings = {0};
        const char *matcher;
        exam.check = provider->name;
        if (!settings_read(&settings, provider, project, error)) {
            exam_find(&exam, RESULT_FAIL, NULL, "%s", error->message);
        } else if (settings_guard(&settings, provider->gate, &matcher) == NULL) {
            exam_find(&exam, names.count > 0 ? RESULT_FAIL : RESULT_SKIPPED, settings.path,
                      "it has no guard");
        } else {
            try_all(&exam, provider, &settings);
            tried = true;
        }
    }
    return exam_report(findings, wiring->text, error) &&
           (tried || fail(error, EX_CONFIG, "nothing to verify: run \"hook-guard sync\"%s",
                          wiring->project ? " with --project" : ", or give --project"));
}
