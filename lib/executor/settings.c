#include "executor/settings.h"

#include "base/built.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "config/keys.h"
#include "record/proposal.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_STATE "/var/lib/hookline-executor"

enum { FILE_LIMIT = 1024 * 1024 };

static const struct key_spec executor_keys[] = {
    {.name = "name", .type = VALUE_LIST, .repeats = true},
    {.name = "node-key", .type = VALUE_TEXT},
    {.name = "state", .type = VALUE_PATH},
    {0},
};

static const struct key_spec trust_keys[] = {
    {.name = "life", .type = VALUE_DURATION},
    {.name = "signers", .type = VALUE_PATH},
    {0},
};

static const struct key_spec rule_keys[] = {
    {.name = "allow", .type = VALUE_COMMAND, .repeats = true, .required = true},
    {.name = "demand", .type = VALUE_LIST, .choices = "key two-people", .repeats = true},
    {.name = "press", .type = VALUE_FLAG},
    {.name = "timeout", .type = VALUE_DURATION},
    {.name = "user", .type = VALUE_TEXT, .required = true},
    {0},
};

static const struct key_spec peer_keys[] = {
    {.name = "key", .type = VALUE_TEXT, .repeats = true, .required = true},
    {0},
};

static const struct key_spec no_keys[] = {{0}};

static const struct section_spec sections[] = {
    {.type = "", .keys = no_keys},
    {.type = "executor", .keys = executor_keys},
    {.type = "approve", .keys = trust_keys},
    {.type = "approver", .named = true, .keys = approver_keys},
    {.type = "fix", .named = true, .keys = rule_keys},
    {.type = "peer", .named = true, .keys = peer_keys},
    {0},
};

/* In a sticky folder, such as /tmp, others may write but cannot replace what is ours. */
static bool check_owner(const char *path, bool is_parent, struct error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return fail(error, EX_CONFIG, "%s: %s", path, strerror(errno));
    if (status.st_uid != 0 && status.st_uid != geteuid())
        return fail(error, EX_CONFIG, "%s belongs to another user, so it is not trusted", path);
    return (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 ||
           (is_parent && (status.st_mode & S_ISVTX) != 0) ||
           fail(error, EX_CONFIG, "others can write to %s, so it is not trusted", path);
}

static bool check_chain(const char *path, struct error *error) {
    AUTO_FREE char *part = xstrdup(path);
    bool sound = check_owner(part, false, error);
    for (char *slash; sound && (slash = strrchr(part, '/')) != NULL && part[1] != '\0';) {
        slash[slash == part] = '\0';
        sound = check_owner(part, true, error);
    }
    return sound;
}

/* Both as it is written and as its links resolve. */
static bool check_guarded(const char *path, struct error *error) {
    AUTO_FREE char *resolved = path_absolute(path);
    return check_chain(path, error) && check_chain(resolved, error);
}

static bool check_public_keys(const struct config_section *section, const char *key,
                              struct error *error) {
    config_foreach_value (entry, section, key) {
        if (!text_starts(entry->value, "ssh-ed25519 AAAA")) {
            error_set(error, EX_CONFIG, "%s: expected a public key, \"ssh-ed25519 AAAA...\"", key);
            return config_blame(section, key, error);
        }
    }
    return true;
}

static bool check_references(const struct config *config, struct error *error) {
    const struct config_section *executor = config_find(config, "executor", "");
    config_foreach (peer, config, "peer") {
        if (!check_public_keys(peer, "key", error))
            return false;
    }
    config_foreach (rule, config, "fix") {
        if (config_flag(rule, "press", false) && config_text(executor, "node-key", NULL) == NULL) {
            error_set(error, EX_CONFIG, "press: this needs \"node-key\" in [executor]");
            return config_blame(rule, "press", error);
        }
    }
    return check_public_keys(executor, "node-key", error) && config_check_approve(config, error);
}

static bool forget_caller(struct error *error) {
    umask(022);
    return ((clearenv() == 0 && setenv("PATH", PROCESS_PATH, true) == 0) ||
            fail(error, EX_OSERR, "cannot clear the environment")) &&
           clock_start(error);
}

bool executor_settings_load(struct config *config, const char *path, struct error *error) {
    AUTO_FREE char *usual = path_from(built_sysconfdir, "hookline/executor.conf");
    AUTO_FREE char *file = path_absolute(path != NULL ? path : usual);
    AUTO_BUFFER text = {0};
    if (!forget_caller(error) || (path != NULL && *path == '/' && !check_chain(path, error)) ||
        !check_chain(file, error) || !file_read_text(file, FILE_LIMIT, &text, error))
        return false;
    if (strlen(text.data) != text.length)
        return fail(error, EX_CONFIG, "%s: not a text file: it holds a NUL byte", file);
    if (!config_parse(config, file, text.data, sections, error) || !check_references(config, error))
        return false;
    config->state =
        xstrdup(config_text(config_find(config, "executor", ""), "state", DEFAULT_STATE));
    const char *signers = config_text(config_find(config, "approve", ""), "signers", NULL);
    return (signers == NULL || check_guarded(signers, error)) &&
           folder_make(config->state, 0700, error) && check_guarded(config->state, error);
}

void executor_names(const struct config *config, struct list *names) {
    config_list(config_find(config, "executor", ""), "name", names);
    if (names->count == 0)
        list_add(names, proposal_local_host().text);
}
