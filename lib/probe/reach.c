#include "probe/reach.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "config/work.h"
#include "host/host.h"
#include "sandbox/places.h"

#include <stdlib.h>
#include <sys/stat.h>

/* Secrets that lie beside the configuration without its naming them. */
static const char secret_names[] = "{*.key,*.token,*.secret,*.env,.env,secrets}";

static void hide_configuration(const struct config *config, struct sandbox_plan *plan) {
    list_add(&plan->hidden, config->state);
    list_adopt(&plan->hidden, path_from(config->state, "ledger.db"));
    for (size_t i = 0; i < config->count; i++) {
        const struct config_section *section = &config->sections[i];
        for (size_t j = 0; j < section->count; j++) {
            if (section->entries[j].in_file)
                list_add(&plan->hidden, section->entries[j].value);
        }
    }
    host_files(config, &plan->hidden);
    if (*config->path == '\0')
        return;
    /* An editor's copies of the file hold whatever it does. */
    AUTO_FREE char *copies = xformat("{,.,#}%s[.~#_-]*", strrchr(config->path, '/') + 1);
    list_add(&plan->hidden, config->path);
    places_add_matches(&plan->hidden, config->folder, copies);
    places_add_matches(&plan->hidden, config->folder, "{,.,#}mcp.json*");
    places_add_matches(&plan->guarded, config->folder, secret_names);
    if (text_ends(config->folder, "/hookline"))
        list_add(&plan->guarded, config->folder);
}

static bool choose_variables(const struct config *config, const struct config_section *section,
                             struct list *variables, struct error *error) {
    AUTO_LIST secrets = {0};
    config_secrets_at_hand(config, &secrets);
    config_foreach_value (entry, section, "env") {
        const char *equals = strchr(entry->value, '=');
        const char *value = equals != NULL ? equals + 1 : getenv(entry->value);
        const int length = (int)strcspn(entry->value, "=");
        if (value != NULL && list_has(&secrets, value))
            return fail(error, EX_CONFIG, "%s:%d: env: %.*s holds one of this file's secrets",
                        config->path, entry->line, length, entry->value);
        if (value != NULL)
            list_adopt(variables, xformat("%.*s=%s", length, entry->value, value));
    }
    return true;
}

/* Beside the configuration: what steers the next run, whether or not it is there yet. */
static const char steering_names[] = "policy runbooks agents memory memory.md methodology.md";

static void open_for_work(const struct config_section *work, struct sandbox_plan *plan) {
    plan->for_work = true;
    config_list(work, "write", &plan->write);
    config_list(work, "write", &plan->read);
    config_list(work, "credential", &plan->read);
    config_list(work, "connect", &plan->connect);
    config_list(work, "socket", &plan->sockets);
    list_add(&plan->kept, config_text(work, "signers", ""));
    list_add(&plan->kept, "/proc");
    list_adopt(&plan->kept, path_beside_program("hook-probe"));
    list_adopt(&plan->kept, path_shipped("runbooks"));
    AUTO_LIST names = {0};
    list_split(&names, steering_names, " ");
    for (size_t i = 0; i < names.count; i++)
        list_adopt(&plan->kept, path_from(work->config->folder, names.items[i]));
    /* We run ssh-keygen and the like from these, outside the sandbox. */
    list_split(&plan->kept, PROCESS_PATH, ":");
}

bool reach_plan_sandbox(struct sandbox *sandbox, const struct config *config, struct error *error) {
    const struct config_section *probe = config_find(config, "probe", "");
    AUTO_PLAN plan = {.user = config_text(probe, "user", NULL),
                      .dns = config_flag(probe, "dns", false),
                      .netlink = config_flag(probe, "netlink", false)};
    config_list(probe, "read", &plan.read);
    config_list(probe, "hide", &plan.hidden);
    config_list(probe, "groups", &plan.groups);
    config_list(probe, "connect", &plan.connect);
    config_list(probe, "socket", &plan.sockets);
    hide_configuration(config, &plan);
    const struct config_section *work = config_work(config);
    if (work != NULL)
        open_for_work(work, &plan);
    return choose_variables(config, probe, &plan.environment, error) &&
           choose_variables(config, work, &plan.environment, error) &&
           sandbox_build(sandbox, &plan, error);
}

int64_t reach_command_timeout(const struct config *config) {
    return config_duration(config_find(config, "probe", ""), "command-timeout", MINUTE);
}

static bool lies_in_another(const struct list *paths, size_t index) {
    for (size_t i = 0; i < paths->count; i++) {
        if (i != index && path_within(paths->items[index], paths->items[i]))
            return true;
    }
    return false;
}

bool reach_parts_of(const struct sandbox *sandbox, const char *folder, struct list *parts) {
    const struct list *readable = &sandbox->readable;
    for (size_t i = 0; i < readable->count; i++) {
        if (path_within(folder, readable->items[i])) {
            list_add(parts, folder);
            return true;
        }
    }
    struct stat whole, part;
    for (size_t i = 0; i < readable->count && stat(folder, &whole) == 0; i++) {
        const char *path = readable->items[i];
        if (path_within(path, folder) && !lies_in_another(readable, i) && stat(path, &part) == 0 &&
            part.st_dev == whole.st_dev)
            list_add(parts, path);
    }
    return false;
}

char *reach_readable(const struct sandbox *sandbox, const char *separator) {
    AUTO_LIST present = {0};
    for (size_t i = 0; i < sandbox->readable.count; i++) {
        const char *path = sandbox->readable.items[i];
        struct stat status;
        if ((list_has(&sandbox->named, path) || !lies_in_another(&sandbox->readable, i)) &&
            !places_within(path, &sandbox->hidden) && stat(path, &status) == 0)
            list_add(&present, path);
    }
    return list_join(&present, separator);
}

void reach_describe(const struct sandbox *sandbox, struct buffer *out) {
    AUTO_LIST openings = {0};
    openings_list(&sandbox->openings, &openings);
    AUTO_FREE char *paths = reach_readable(sandbox, ", "), *opened = list_join(&openings, "; ");
    AUTO_FREE char *writable = list_join(&sandbox->writable, ", ");
    buffer_printf(
        out,
        "Commands run as the user %s, with no privileges and no sudo. They can read %s, as far "
        "as that user may, but no keys, nor other processes' environment, memory or descriptors. "
        "They can write only in %s%s$TMPDIR, which is also $HOME, and is empty at each command. ",
        sandbox->identity.name, paths, writable, *writable != '\0' ? " and " : "");
    if (openings.count > 0)
        buffer_printf(out, "The network and Unix sockets are closed, except for: %s. ", opened);
    else
        buffer_add_text(out, "The network and Unix sockets are closed. ");
    if (sandbox->identity.switched && sandbox->named.count > 0)
        buffer_printf(out,
                      "A private folder that was opened for them appears as a read-only mount "
                      "owned by %s; that is not how it is on the host. ",
                      sandbox->identity.name);
    buffer_add_text(out, "A refusal by the sandbox is no evidence about the host.");
}
