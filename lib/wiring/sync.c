/* "print" and "sync". Only hooks that sync wrote are changed: one written by hand is the user's. */
#include "wiring/wiring.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/records.h"
#include "config/config.h"
#include "hook/event.h"
#include "wiring/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool add_name(struct list *names, const char *typed, struct error *error) {
    const enum hook_provider provider = hook_provider_find(typed);
    if (provider == PROVIDER_UNKNOWN)
        return fail(error, EX_USAGE, "\"%s\" is not one of: claude, codex, gemini", typed);
    if (!list_has(names, hook_provider_name(provider)))
        list_add(names, hook_provider_name(provider));
    return true;
}

bool wiring_named(const struct wiring *wiring, struct list *names, struct error *error) {
    for (char *const *typed = wiring->names; *typed != NULL; typed++) {
        if (!add_name(names, *typed, error))
            return false;
    }
    return wiring->provider == NULL || add_name(names, wiring->provider, error);
}

char *wiring_project(void) {
    char *folder = path_absolute(".");
    while (!text_is(folder, "/") && *folder == '/') {
        AUTO_FREE char *git = path_from(folder, ".git");
        if (access(git, F_OK) == 0)
            return folder;
        AUTO_FREE char *child = folder;
        folder = path_folder(child);
    }
    free(folder);
    return path_absolute(".");
}

/* With the file that -c gave. A link is not resolved, since its neighbours are where it is named.
 */
static json_t *wiring_hooks(const struct wiring *wiring, const struct provider *provider) {
    AUTO_FREE char *here = path_absolute(".");
    AUTO_FREE char *path =
        wiring->config_path != NULL ? path_from(here, wiring->config_path) : NULL;
    return provider_hooks(provider, path);
}

static json_t *printed_hooks(const struct wiring *wiring, const struct provider *provider) {
    json_t *hooks = wiring_hooks(wiring, provider), *groups;
    json_auto_t *post = wiring->post ? provider_post_hooks(provider) : NULL;
    const char *event;
    json_object_foreach (post, event, groups) {
        if (json_array_extend(json_object_get(hooks, event), groups) != 0)
            json_object_set(hooks, event, groups);
    }
    return hooks;
}

bool wiring_print(const struct wiring *wiring, struct error *error) {
    AUTO_LIST names = {0};
    if (!wiring_named(wiring, &names, error))
        return false;
    json_auto_t *all = json_object();
    for (const struct provider *provider = providers; provider->name != NULL; provider++) {
        if (names.count == 0 || list_has(&names, provider->name))
            json_object_set_new(all, provider->name,
                                json_pack("{s:o}", "hooks", printed_hooks(wiring, provider)));
    }
    json_dumpf(names.count == 1 ? json_object_get(all, names.items[0]) : all, stdout,
               JSON_INDENT(2));
    putchar('\n');
    return true;
}

typedef bool command_test(const char *command);

/* Takes our handlers out of an event's groups, with any group that held nothing else. */
static size_t remove_synced(json_t *groups, command_test *is_ours) {
    size_t removed = 0;
    for (size_t i = json_array_size(groups); i > 0; i--) {
        json_t *handlers = json_object_get(json_array_get(groups, i - 1), "hooks");
        const size_t before = json_array_size(handlers);
        for (size_t j = before; j > 0; j--) {
            if (is_ours(field_text(json_array_get(handlers, j - 1), "command")))
                json_array_remove(handlers, j - 1);
        }
        removed += before - json_array_size(handlers);
        if (before > 0 && json_array_size(handlers) == 0)
            json_array_remove(groups, i - 1);
    }
    return removed;
}

/* The index of the first group that holds only a handler of ours; else the end. */
static size_t place_of_ours(const json_t *groups, command_test *is_ours) {
    size_t i = 0;
    for (; i < json_array_size(groups); i++) {
        const json_t *handlers = json_object_get(json_array_get(groups, i), "hooks");
        if (json_array_size(handlers) == 1 &&
            is_ours(field_text(json_array_get(handlers, 0), "command")))
            break;
    }
    return i;
}

/* Every group keeps its place, since Codex ties its trust in a hook to that. */
static void update_event(json_t *hooks, const char *event, json_t *wanted_group,
                         command_test *is_ours) {
    json_auto_t *groups = json_deep_copy(json_object_get(hooks, event));
    const size_t place = place_of_ours(groups, is_ours);
    const size_t removed = remove_synced(groups, is_ours);
    const json_t *group;
    size_t i;
    json_array_foreach (json_object_get(hooks, event), i, group) {
        if (removed == 1 && json_equal(group, wanted_group))
            return;
    }
    if (wanted_group != NULL)
        json_array_insert(groups, place < json_array_size(groups) ? place : json_array_size(groups),
                          wanted_group);
    if (json_array_size(groups) > 0)
        json_object_set(hooks, event, groups);
    else if (removed > 0)
        json_object_del(hooks, event);
}

static bool update_hooks(json_t *hooks, json_t *wanted, command_test *is_ours,
                         struct error *error) {
    const char *event;
    json_t *groups;
    json_object_foreach (wanted, event, groups) {
        if (json_object_get(hooks, event) == NULL)
            json_object_set_new(hooks, event, json_array());
        if (!json_is_array(json_object_get(hooks, event)))
            return fail(error, EX_DATAERR, "the hooks of %s are not an array", event);
    }
    json_auto_t *events = json_copy(hooks);
    json_object_foreach (events, event, groups)
        update_event(hooks, event, json_array_get(json_object_get(wanted, event), 0), is_ours);
    return true;
}

/* Unasked, hook-post gets no new hooks, but those that it has follow the program when it moves. */
static json_t *post_hooks(const struct wiring *wiring, const struct provider *provider,
                          const json_t *present) {
    json_auto_t *all = provider_post_hooks(provider);
    json_t *wanted = json_object(), *groups;
    const char *event;
    json_object_foreach (all, event, groups) {
        json_auto_t *its = json_deep_copy(json_object_get(present, event));
        if (wiring->post || remove_synced(its, command_is_synced_post) > 0)
            json_object_set(wanted, event, groups);
    }
    return wanted;
}

static bool has_post_program(void) {
    AUTO_FREE char *program = path_beside_program("hook-post");
    return access(program, X_OK) == 0;
}

/* Hooks that name a bad configuration would refuse every call, and a missing hook-post is mute. */
static bool check_named_files(const struct wiring *wiring, struct error *error) {
    AUTO_CONFIG config = {0};
    if (wiring->config_path != NULL && !config_load(&config, wiring->config_path, error))
        return fail_within(error, "nothing is changed, since the hooks would refuse every call");
    return !wiring->post || has_post_program() ||
           fail(error, EX_UNAVAILABLE, "--post needs hook-post installed beside this hook-guard");
}

static bool sync_provider(const struct wiring *wiring, const struct provider *provider,
                          json_t *outcomes, struct error *error) {
    AUTO_FREE char *project = wiring->project ? wiring_project() : NULL;
    AUTO_SETTINGS_FILE settings = {0};
    if (!settings_read(&settings, provider, project, error))
        return false;
    json_t *written = json_object_get(settings.tree, "hooks");
    json_auto_t *before = written != NULL ? json_incref(written) : json_object();
    json_auto_t *hooks = json_deep_copy(before);
    json_auto_t *wanted = wiring->undo ? json_object() : wiring_hooks(wiring, provider);
    json_auto_t *post = wiring->undo ? json_object() : post_hooks(wiring, provider, hooks);
    if (!update_hooks(hooks, wanted, command_is_synced, error) ||
        ((wiring->undo || has_post_program()) &&
         !update_hooks(hooks, post, command_is_synced_post, error)))
        return fail_within(error, "%s", settings.path);
    const bool changes = !json_equal(hooks, before);
    if (changes && !wiring->dry_run && !settings_write(&settings, hooks, error))
        return false;
    json_array_append_new(outcomes,
                          json_pack("{s:s, s:o, s:s, s:b, s:s?}", "provider", provider->name,
                                    "path", tree_string(settings.path), "result",
                                    !changes       ? "unchanged"
                                    : wiring->undo ? "removed"
                                                   : "installed",
                                    "dry_run", wiring->dry_run, "advice",
                                    changes && !wiring->undo ? provider->caveat : NULL));
    return true;
}

static void tell_outcome(struct buffer *out, const json_t *outcome) {
    text_add_line(out, "%-7s %s%s: %s", field_text(outcome, "provider"),
                  json_is_true(json_object_get(outcome, "dry_run")) ? "would be " : "",
                  field_text(outcome, "result"), field_text(outcome, "path"));
    if (*field_text(outcome, "advice") != '\0')
        text_add_line(out, "        %s", field_text(outcome, "advice"));
}

/* One file that cannot be changed does not keep the guard out of the others. */
bool wiring_sync(const struct wiring *wiring, struct error *error) {
    AUTO_LIST names = {0};
    if (!wiring_named(wiring, &names, error) ||
        (!wiring->undo && !check_named_files(wiring, error)))
        return false;
    json_auto_t *outcomes = json_array();
    bool synced = true;
    for (const struct provider *provider = providers; provider->name != NULL; provider++) {
        if ((names.count > 0 && !list_has(&names, provider->name)) ||
            sync_provider(wiring, provider, outcomes, error))
            continue;
        complain("%s; the file is left as it was: mend it, or edit it with the help of "
                 "\"hook-guard print %s\"",
                 error->message, provider->name);
        synced = false;
    }
    records_print(wiring->text, outcomes, tell_outcome, NULL);
    return synced || fail(error, error->status, "%s", "");
}
