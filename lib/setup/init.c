#include "setup/init.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/sshsig.h"
#include "base/text.h"
#include "ledger/ledger.h"
#include "ledger/node.h"
#include "ledger/state.h"
#include "record/record.h"
#include "setup/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define SYSTEM_STATE "/var/lib/hookline"
#define SERVICE_USER "hookline"

static const unsigned char template[] = {
#include "setup/template.conf.inc"
    0};

static const char signers_template[] =
    "# Who may approve a fix. A line for each person: a name, and their SSH public key, as from\n"
    "#     echo \"oncall $(cat ~/.ssh/id_ed25519.pub)\" >>allowed_signers\n"
    "# See ALLOWED SIGNERS in ssh-keygen(1).\n";

struct setup {
    struct id user; /* Who will own the ledger. */
    uid_t uid;
    gid_t gid;
    char *path; /* Of the configuration. */
    struct site site;
    json_t *record;
};

static void setup_release(struct setup *setup) {
    free(setup->path);
    json_decref(setup->record);
}

static bool choose_user(struct setup *setup, const char *name, struct error *error) {
    const struct passwd *user = getpwnam(name != NULL ? name : SERVICE_USER);
    if (name == NULL && (user == NULL || geteuid() != 0))
        user = getpwuid(geteuid());
    if (user == NULL)
        return fail(error, EX_NOUSER, "there is no such user; make one with: useradd --system %s",
                    name != NULL ? name : SERVICE_USER);
    if (geteuid() != 0 && user->pw_uid != geteuid())
        return fail(error, EX_NOPERM, "only root can set things up for another user");
    setup->user = id_from(user->pw_name);
    setup->uid = user->pw_uid;
    setup->gid = user->pw_gid;
    return true;
}

/* The file that the other programs would read; or, if there is none, where they would look. */
static char *choose_path(const struct init_order *order) {
    const char *named =
        order->config_path != NULL ? order->config_path : environment_value("HOOK_CONFIG");
    AUTO_CONFIG usual = {0};
    struct error told_later;
    if (order->folder != NULL)
        return path_from(order->folder, "hookline.conf");
    if (named != NULL)
        return xstrdup(named);
    if (!config_salvage(&usual, NULL, &told_later))
        return usual.path != NULL ? xstrdup(usual.path) : config_system_path();
    if (*usual.path != '\0')
        return xstrdup(usual.path);
    return geteuid() == 0 ? config_system_path() : path_from(usual.folder, "hookline.conf");
}

static bool is_for_system(const struct setup *setup) {
    AUTO_FREE char *path = config_system_path();
    return text_is(setup->path, path);
}

/* It is written into the file, since cron and inetd will not have our environment. */
static char *choose_state(const struct setup *setup, const struct init_order *order,
                          const char *folder) {
    AUTO_CONFIG empty = {0};
    struct error impossible;
    if (environment_value("HOOK_STATE") != NULL)
        return path_absolute(environment_value("HOOK_STATE"));
    if (order->folder != NULL)
        return path_from(folder, "state");
    if (setup->uid != geteuid() || (geteuid() == 0 && is_for_system(setup)) ||
        !config_load(&empty, "/dev/null", &impossible))
        return xstrdup(SYSTEM_STATE);
    return xstrdup(empty.state);
}

static void note(struct setup *setup, const char *path, bool written) {
    json_array_append_new(json_object_get(setup->record, written ? "written" : "kept"),
                          tree_string(path));
}

struct rights {
    uid_t uid;
    gid_t gid;
    mode_t mode;
};

static bool put(struct setup *setup, const char *path, const char *text, struct rights rights,
                struct error *error) {
    AUTO_CLOSE int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0 && errno != EEXIST)
        return fail(error, EX_CANTCREAT, "%s: %s", path, strerror(errno));
    note(setup, path, file >= 0);
    if (file < 0 || ((geteuid() != 0 || fchown(file, rights.uid, rights.gid) == 0) &&
                     fchmod(file, rights.mode) == 0 && write_fully(file, text, strlen(text)) &&
                     fsync(file) == 0))
        return true;
    error_set(error, EX_IOERR, "%s: %s", path, strerror(errno));
    unlink(path); /* Or the next run would keep it. */
    return false;
}

/* The token has two readers: the door, and an Alertmanager on this host. */
static struct rights token_rights(const struct setup *setup) {
    static const char *const senders[] = {"alertmanager", "prometheus"};
    for (size_t i = 0; geteuid() == 0 && i < COUNT(senders); i++) {
        const struct passwd *sender = getpwnam(senders[i]);
        if (sender != NULL)
            return (struct rights){setup->uid, sender->pw_gid, 0640};
    }
    return (struct rights){setup->uid, setup->gid, 0600};
}

static bool can_be_written_down(const char *path, struct error *error) {
    AUTO_BUFFER visible = {0};
    text_add_visible(&visible, path);
    return (text_is(visible.data, path) && strpbrk(path, "\"\\#;") == NULL &&
            strstr(path, "${") == NULL && !text_ends(path, " ")) ||
           fail(error, EX_USAGE, "%s: choose a path with none of \" \\ # ; ${ in it", path);
}

/* Only root can listen in /run, and a socket's name has a limit. The caller frees it. */
static char *choose_socket(const struct setup *setup, const char *folder) {
    AUTO_FREE char *beside = path_from(folder, "jobs.sock");
    return xstrdup(is_for_system(setup) ||
                           strlen(beside) >= sizeof((struct sockaddr_un){0}).sun_path
                       ? DEFAULT_JOB_SOCKET
                       : beside);
}

/* The configuration goes last, so that a run that was cut short is finished by the next. */
static bool write_configuration(struct setup *setup, const struct init_order *order,
                                struct error *error) {
    AUTO_FREE char *named_folder = path_folder(setup->path);
    if (!can_be_written_down(setup->path, error) || !folder_make(named_folder, 0755, error))
        return false;
    AUTO_FREE char *folder = path_absolute(named_folder), *path = path_absolute(setup->path);
    AUTO_FREE char *state = choose_state(setup, order, folder);
    AUTO_FREE char *socket = choose_socket(setup, folder);
    AUTO_FREE char *address = xformat("%s:%ld", setup->site.host, setup->site.port);
    AUTO_FREE char *third = text_replace((const char *)template, "@ADDRESS@", address);
    AUTO_FREE char *half = text_replace(third, "@STATE@", state);
    AUTO_FREE char *text = text_replace(half, "@SOCKET@", socket);
    AUTO_FREE char *token = xformat("%s%s\n", sshsig_nonce().text, sshsig_nonce().text);
    AUTO_FREE char *token_path = path_from(folder, "prom.token");
    AUTO_FREE char *signers_path = path_from(folder, "allowed_signers");
    /* The service may read its rules, but where root wrote them, it may not change them. */
    return can_be_written_down(folder, error) && can_be_written_down(state, error) &&
           put(setup, token_path, token, token_rights(setup), error) &&
           put(setup, signers_path, signers_template, (struct rights){0, setup->gid, 0644},
               error) &&
           put(setup, path, text, (struct rights){0, setup->gid, 0640}, error);
}

static bool make_state_folder(const struct setup *setup, const char *state, struct error *error) {
    AUTO_FREE char *parent = path_folder(state);
    if (access(state, F_OK) == 0)
        return true;
    return folder_make(parent, 0755, error) && folder_make(state, 0700, error) &&
           (geteuid() != 0 || chown(state, setup->uid, setup->gid) == 0 ||
            fail(error, EX_CANTCREAT, "%s: %s", state, strerror(errno)));
}

static bool make_state(struct setup *setup, const char *state, struct error *error) {
    static const char *const names[] = {STATE_LEDGER, STATE_NODE_KEY, STATE_NODE_PUB};
    AUTO_LEDGER *ledger = NULL;
    AUTO_NODE_KEY key = {0};
    for (size_t i = 0; i < COUNT(names); i++) {
        AUTO_FREE char *path = path_from(state, names[i]);
        note(setup, path, access(path, F_OK) != 0);
    }
    if (!make_state_folder(setup, state, error) ||
        !ledger_open(&ledger, state, LEDGER_CREATE, LEDGER_PATIENCE, error) ||
        !node_key_load(&key, state, error))
        return false;
    AUTO_FREE char *fingerprint = node_key_fingerprint(&key);
    field_set_text(setup->record, "key", fingerprint);
    return true;
}

/* A ledger that is there already has an owner, and the lines must name that one. */
static void defer_to_owner(struct setup *setup, const char *state) {
    struct stat status;
    const struct passwd *owner = stat(state, &status) == 0 ? getpwuid(status.st_uid) : NULL;
    if (owner != NULL)
        setup->user = id_from(owner->pw_name);
}

static void add_paths(struct buffer *out, const char *verb, const json_t *paths) {
    for (size_t i = 0; i < json_array_size(paths); i++) {
        buffer_printf(out, "# %-5s ", verb);
        text_add_visible(out, json_string_value(json_array_get(paths, i)));
        buffer_add_byte(out, '\n');
    }
}

static void print(const struct setup *setup, const struct site *site, bool as_text) {
    AUTO_BUFFER out = {0};
    if (as_text) {
        add_paths(&out, "Wrote", json_object_get(setup->record, "written"));
        add_paths(&out, "Kept", json_object_get(setup->record, "kept"));
        buffer_printf(&out, "# The node's key is %s.\n", field_text(setup->record, "key"));
        if (text_is(site->user, "root") &&
            json_array_size(json_object_get(setup->record, "kept")) == 0)
            buffer_add_text(&out,
                            "# All will run as root. To avoid that, remove what was just written,\n"
                            "# run \"useradd --system " SERVICE_USER "\", and run this again.\n");
        lines_add_text(&out, setup->record, site);
    } else {
        tree_write(&out, setup->record);
        buffer_add_byte(&out, '\n');
    }
    fputs(out.data, stdout);
}

static bool find_or_write(struct setup *setup, const struct init_order *order,
                          struct error *error) {
    struct stat status;
    if (lstat(setup->path, &status) != 0)
        return write_configuration(setup, order, error);
    AUTO_FREE char *path = path_absolute(setup->path);
    note(setup, path, false);
    return !S_ISCHR(status.st_mode) ||
           fail(error, EX_USAGE, "%s is no place for a configuration; name a folder", path);
}

/* A second run prints the lines of the first, unless it is told otherwise. */
static bool recall_address(struct site *site, const struct init_order *order, struct error *error) {
    const struct config_section *recv = config_find(site->config, "recv", "");
    const char *written = config_text(recv, "address", NULL);
    if (order->address != NULL || written == NULL || site_read_address(site, written, error))
        return true;
    error_set(error, EX_CONFIG, "address: it takes HOST:PORT, like 127.0.0.1:8471");
    return config_blame(recv, "address", error);
}

bool init_run(const struct init_order *order, struct error *error) {
    AUTO(setup_release) struct setup setup = {.record = record_new("setup", id_fresh().text)};
    AUTO_CONFIG config = {0};
    struct site *site = &setup.site;
    *site = (struct site){.config = &config, .user = setup.user.text};
    if (order->folder != NULL && (order->config_path != NULL || *order->folder == '\0'))
        return fail(error, EX_USAGE, "give the name of a folder, or -c, but not both");
    if (!site_read_address(site, order->address != NULL ? order->address : "8471", error) ||
        !choose_user(&setup, order->user, error))
        return false;
    if (setup.uid != geteuid())
        umask(022); /* That user must get through the folders that we make. */
    setup.path = choose_path(order);
    json_object_set_new(setup.record, "written", json_array());
    json_object_set_new(setup.record, "kept", json_array());
    if (!find_or_write(&setup, order, error) || !config_load(&config, setup.path, error) ||
        !recall_address(site, order, error) || !make_state(&setup, config.state, error))
        return false;
    defer_to_owner(&setup, config.state);
    if (order->user != NULL && !text_is(order->user, site->user))
        complain("%s belongs to %s, so the lines name that user", config.state, site->user);
    field_set_text(setup.record, "config", config.path);
    field_set_text(setup.record, "state", config.state);
    field_set_text(setup.record, "user", site->user);
    lines_set(setup.record, site);
    print(&setup, site, order->as_text);
    return true;
}
