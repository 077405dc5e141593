/* "hook-guard doctor": reads the settings and the policy, and runs nothing. */
#include "wiring/wiring.h"

#include "base/file.h"
#include "base/text.h"
#include "doctor/exam.h"
#include "guard/guard.h"
#include "hook/decide.h"
#include "lesson/friction.h"
#include "lesson/lesson.h"
#include "wiring/settings.h"

#include <stdlib.h>
#include <unistd.h>

enum { TOML_LIMIT = 16 * 1024 * 1024 };

char *wiring_find_program(const char *name) {
    AUTO_LIST folders = {0};
    const char *search = strchr(name, '/') != NULL ? "." : getenv("PATH");
    list_split(&folders, search != NULL ? search : PROCESS_PATH, ":");
    for (size_t i = 0; i < folders.count; i++) {
        AUTO_FREE char *path = path_from(folders.items[i], name);
        if (access(path, X_OK) == 0)
            return path_absolute(path);
    }
    return NULL;
}

static void check_program(struct exam *exam, const struct settings_file *settings,
                          const json_t *gate, const char *sync) {
    AUTO_FREE char *named = command_guard_path(field_text(gate, "command"));
    AUTO_FREE char *found = wiring_find_program(named), *ours = path_beside_program("hook-guard");
    if (found == NULL)
        exam_advise(exam_find(exam, RESULT_FAIL, settings->path, "%s cannot be run", named),
                    "Run \"%s\".", sync);
    else if (!text_is(found, ours))
        exam_advise(
            exam_find(exam, RESULT_WARN, settings->path, "it runs another hook-guard, %s", found),
            "Run \"%s\" if this one is meant.", sync);
    else
        exam_find(exam, RESULT_OK, settings->path, "it runs %s before each tool call", found);
}

static void check_coverage(struct exam *exam, const struct provider *provider,
                           const struct settings_file *settings, const char *sync) {
    const char *matcher = "";
    settings_guard(settings, provider->gate, &matcher);
    if (*matcher != '\0' && !text_among(matcher, "* .*"))
        exam_advise(exam_find(exam, RESULT_WARN, settings->path,
                              "only tools that match \"%s\" are guarded", matcher),
                    "Take the matcher out.");
    AUTO_LIST events = {0};
    AUTO_LIST missing = {0};
    list_split(&events, provider->other_events, " ");
    for (size_t i = 0; i < events.count; i++) {
        if (settings_guard(settings, events.items[i], &matcher) == NULL)
            list_add(&missing, events.items[i]);
    }
    AUTO_FREE char *names = list_join(&missing, ", ");
    if (missing.count > 0)
        exam_advise(exam_find(exam, RESULT_WARN, settings->path,
                              "lessons or outcomes are lost, with no hook for %s", names),
                    "Run \"%s\".", sync);
}

static void check_switches(struct exam *exam, const struct settings_file *settings) {
    const json_t *tree = settings->tree;
    const char *off =
        json_is_true(json_object_get(tree, "disableAllHooks")) ? "disableAllHooks"
        : json_is_false(json_object_get(json_object_get(tree, "hooksConfig"), "enabled"))
            ? "hooksConfig.enabled"
            : NULL;
    if (off != NULL)
        exam_advise(exam_find(exam, RESULT_FAIL, settings->path, "%s turns every hook off", off),
                    "Take that setting out.");
}

static bool turns_hooks_off(const char *toml) {
    AUTO_LIST lines = {0};
    list_split(&lines, toml, "\r\n");
    bool in_features = false;
    for (size_t i = 0; i < lines.count; i++) {
        AUTO_LIST words = {0};
        list_split(&words, lines.items[i], " \t=#");
        if (*lines.items[i] == '[')
            in_features = text_starts(lines.items[i], "[features]");
        else if (*lines.items[i] != '#' && words.count >= 2 && text_is(words.items[1], "false") &&
                 text_is(words.items[0], in_features ? "hooks" : "features.hooks"))
            return true;
    }
    return false;
}

/* Codex notes its trust under the path of the hooks, with a hash that only it can check. */
static void check_codex(struct exam *exam, const struct provider *provider,
                        const struct settings_file *settings) {
    AUTO_FREE char *users = provider_path(provider, NULL), *folder = path_folder(users);
    AUTO_FREE char *path = path_from(folder, "config.toml");
    AUTO_FREE char *key = xformat("%s:pre_tool_use:", settings->path);
    AUTO_BUFFER toml = {0};
    struct error absent;
    file_read_text(path, TOML_LIMIT, &toml, &absent);
    if (turns_hooks_off(buffer_text(&toml)))
        exam_advise(exam_find(exam, RESULT_FAIL, path, "[features] turns every hook off"),
                    "Take that setting out.");
    else if (strstr(buffer_text(&toml), key) == NULL)
        exam_advise(exam_find(exam, RESULT_WARN, path,
                              "it shows no trust in the hook, so nothing is guarded yet"),
                    "%s", provider->caveat);
}

/* Returns whether the guard is in that file. */
static bool check_scope(struct exam *exam, const struct provider *provider, const char *project) {
    AUTO_SETTINGS_FILE settings = {0};
    struct error error;
    const char *matcher;
    if (!settings_read(&settings, provider, project, &error)) {
        exam_advise(exam_find(exam, RESULT_FAIL, NULL, "%s", error.message),
                    "Mend it: the agent may be running without its hooks.");
        return false;
    }
    check_switches(exam, &settings);
    const json_t *gate = settings_guard(&settings, provider->gate, &matcher);
    if (gate == NULL)
        return false;
    AUTO_FREE char *sync =
        xformat("hook-guard sync %s%s", project != NULL ? "--project " : "", provider->name);
    check_program(exam, &settings, gate, sync);
    check_coverage(exam, provider, &settings, sync);
    if (text_is(provider->name, "codex"))
        check_codex(exam, provider, &settings);
    return true;
}

/* Claude Code has a third file, which outranks both. */
static void check_local_settings(struct exam *exam, const struct provider *provider) {
    struct provider local = *provider;
    local.file = "settings.local.json";
    AUTO_FREE char *project = wiring_project();
    AUTO_SETTINGS_FILE settings = {0};
    struct error ignored;
    if (text_is(provider->name, "claude") && settings_read(&settings, &local, project, &ignored))
        check_switches(exam, &settings);
}

/* NULL in the home folder, where the project's settings are the user's. The caller frees it. */
static char *other_project(const struct provider *provider) {
    AUTO_FREE char *project = wiring_project();
    AUTO_FREE char *its = provider_path(provider, project), *users = provider_path(provider, NULL);
    AUTO_FREE char *real_its = path_absolute(its), *real_users = path_absolute(users);
    return text_is(real_its, real_users) ? NULL : xstrdup(project);
}

static bool check_provider(struct exam *exam, const struct provider *provider, bool is_named) {
    AUTO_FREE char *project = other_project(provider),
                   *program = wiring_find_program(provider->name);
    exam->check = provider->name;
    const bool for_user = check_scope(exam, provider, NULL);
    const bool for_project = project != NULL && check_scope(exam, provider, project);
    check_local_settings(exam, provider);
    if (for_user && for_project)
        exam_advise(exam_find(exam, RESULT_WARN, NULL,
                              "both your settings and the project's run the guard, so a call may "
                              "be recorded twice"),
                    "Undo one of them.");
    if (for_user || for_project)
        return true;
    if (program == NULL && !is_named)
        exam_find(exam, RESULT_SKIPPED, NULL, "it is not on the PATH, and has no guard");
    else
        exam_advise(exam_find(exam, RESULT_FAIL, NULL, "it runs unguarded"),
                    "Run \"hook-guard sync %s\".", provider->name);
    return false;
}

void wiring_examine_policy(struct exam *exam) {
    AUTO_HOOK_REPLY reply = {0};
    AUTO_POLICY *reads = NULL;
    struct error error;
    exam->check = "policy";
    if (hook_decide_command(&exam->config, "true", NULL, &reply, &error) &&
        policy_load_as(&reads, &exam->config, false, &error))
        exam_find(exam, RESULT_OK, NULL, "every policy that applies in this folder can be read");
    else
        exam_advise(exam_find(exam, RESULT_FAIL, NULL, "%s", error.message),
                    "Mend that, with hookline-policy(5): until then tool calls may be refused.");
}

static void check_state(struct exam *exam) {
    json_auto_t *drafts = json_array();
    const char *state = exam->config.state;
    struct error error;
    exam->check = "ledger";
    if (!friction_catch_up(&exam->ledger, &exam->config, LEDGER_EXISTING, &error) ||
        (exam->ledger != NULL && !lessons_list(exam->ledger, "draft", drafts, &error)))
        exam_advise(exam_find(exam, RESULT_FAIL, NULL, "%s", error.message),
                    "Run \"hook-ledger doctor\".");
    else if (access(state, F_OK) == 0 && access(state, W_OK | X_OK) != 0)
        exam_advise(
            exam_find(exam, RESULT_FAIL, state, "you cannot write there, so no call is recorded"),
            "Join its group, or set HOOK_STATE.");
    else
        exam_find(exam, RESULT_OK, state,
                  exam->ledger != NULL ? "it has taken in the spool" : "nothing is recorded yet");
    const int64_t count = (int64_t)json_array_size(drafts);
    exam->check = "lessons";
    if (count > 0)
        exam_advise(exam_find(exam, RESULT_WARN, NULL, "%lld draft%s for a person to read",
                              (long long)count, text_plural(count)),
                    "Run \"hook-guard lesson list draft\".");
}

bool wiring_examine_agents(struct exam *exam, const struct list *names) {
    bool is_anywhere = false;
    for (const struct provider *provider = providers; provider->name != NULL; provider++) {
        if (names->count == 0 || list_has(names, provider->name))
            is_anywhere = check_provider(exam, provider, names->count > 0) || is_anywhere;
    }
    return is_anywhere;
}

bool wiring_doctor(const struct wiring *wiring, struct error *error) {
    AUTO_LIST names = {0};
    if (!wiring_named(wiring, &names, error))
        return false;
    json_auto_t *findings = json_array();
    struct exam exam = {.findings = findings, .check = "configuration"};
    if (config_load(&exam.config, wiring->config_path, error)) {
        wiring_examine_policy(&exam);
        check_state(&exam);
    } else {
        exam_advise(exam_find(&exam, RESULT_FAIL, NULL, "%s", error->message),
                    "Mend that, with hookline.conf(5): until then tool calls may be refused.");
    }
    const bool is_anywhere = wiring_examine_agents(&exam, &names);
    exam.check = "agents";
    if (!is_anywhere && names.count == 0)
        exam_advise(exam_find(&exam, RESULT_FAIL, NULL, "no agent runs the guard"),
                    "Run \"hook-guard sync\".");
    ledger_close(&exam.ledger);
    config_release(&exam.config);
    return exam_report(findings, wiring->text, error);
}
