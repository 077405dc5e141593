/*
 * The checks of this host. Unasked, they look only at what commands can reach. A section asks about
 * the user's own account too: what would be at stake if the sandbox failed.
 */
#include "probe/posture_check.h"

#include "base/file.h"
#include "base/text.h"
#include "base/words.h"

#include <sys/stat.h>
#include <unistd.h>

#define ENGINE_SOCKETS                                                                             \
    "docker.sock podman.sock containerd.sock crio.sock cri-dockerd.sock dockershim.sock"
#define DOCKER_SOCKET "/var/run/docker.sock"

enum { CANNOT_RUN = 126, NOT_FOUND = 127 };

/* Exits 0 if it is a socket that can be written, 1 if not. Nothing is sent to it. */
static int test_socket(const void *path) {
    struct stat status;
    return stat(path, &status) != 0 || !S_ISSOCK(status.st_mode) || access(path, W_OK) != 0;
}

enum posture_result posture_docker(struct posture_check *check) {
    const struct list *opened = &check->sandbox->openings.sockets;
    AUTO_LIST sockets = {0};
    for (size_t i = 0; i < opened->count; i++) {
        if (text_among(strrchr(opened->items[i], '/') + 1, ENGINE_SOCKETS))
            list_add(&sockets, opened->items[i]);
    }
    const size_t reachable = sockets.count;
    config_list(check->section, "socket", &sockets);
    if (check->section != NULL && sockets.count == reachable)
        list_add(&sockets, DOCKER_SOCKET);
    for (size_t i = 0; i < sockets.count; i++) {
        AUTO_RESULT result = {0};
        sandbox_call(check->sandbox, test_socket, sockets.items[i], &result);
        if (result.exit_status > 1) {
            posture_add_reason(check, &result);
            return POSTURE_UNKNOWN;
        }
        if (result.exit_status == 0) {
            buffer_printf(&check->detail, "%s can write to %s, which is as good as root; %s",
                          check->sandbox->identity.name, sockets.items[i],
                          i < reachable ? "take it out of \"socket\" in [probe]"
                                        : "take that user out of the socket's group");
            return POSTURE_WIDE;
        }
    }
    buffer_add_text(&check->detail, sockets.count > 0
                                        ? "no container engine's socket can be written"
                                        : "no container engine's socket is open to commands");
    return POSTURE_NARROW;
}

/* Splits "a, b\, c" at its bare commas, and takes off each part's "(user)" and "TAG:" prefixes. */
static void add_commands(struct list *commands, const char *rule) {
    AUTO_BUFFER command = {0};
    for (const char *at = rule;; at++) {
        const size_t tag = strspn(at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
        if (*at == '\0' || *at == ',') {
            if (command.length > 0 && *command.data != '!')
                list_add(commands, text_trim(command.data));
            buffer_cut(&command, 0);
            if (*at == '\0')
                return;
        } else if (command.length == 0 && *at == '(' && strchr(at, ')') != NULL) {
            at = strchr(at, ')');
        } else if (command.length == 0 && tag > 0 && at[tag] == ':') {
            at += tag;
        } else if (command.length > 0 || *at != ' ') {
            at += *at == '\\' && at[1] != '\0';
            buffer_add_byte(&command, *at);
        }
    }
}

/* Returns false if the text is no listing. A rule begins with "(", and may be wrapped. */
static bool read_listing(const char *text, struct list *commands) {
    const char *heading = strstr(text, "may run the following commands");
    if (heading == NULL)
        return false;
    AUTO_LIST lines = {0};
    list_split(&lines, heading + strcspn(heading, "\n"), "\n");
    AUTO_BUFFER rules = {0};
    for (size_t i = 0; i < lines.count; i++)
        buffer_printf(&rules, "%s%s", *lines.items[i] == '(' ? "," : " ", lines.items[i]);
    add_commands(commands, buffer_text(&rules));
    return true;
}

static bool is_allowed(const struct config_section *section, const char *command) {
    config_foreach_value (entry, section, "allow") {
        if (text_is(entry->value, command))
            return true;
    }
    return false;
}

static bool is_roots_alone(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_uid == 0 &&
           (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/*
 * The line that hookline-executor(7) ships gives no power without a person's signature, as long as
 * the user can neither replace the program nor, by SETENV, preload a library into it.
 */
static bool is_executor(const char *command, const char *listing) {
    AUTO_FREE char *program = path_beside_program("hook-approve");
    AUTO_FREE char *shipped = xformat("%s execute", program);
    bool sound = text_is(command, shipped) && strstr(listing, " SETENV:") == NULL;
    for (char *end = program + strlen(program); sound && end != NULL && end > program;
         end = strrchr(program, '/')) {
        *end = '\0';
        sound = is_roots_alone(program);
    }
    return sound;
}

static enum posture_result judge_sudo(struct posture_check *check,
                                      const struct process_result *result) {
    const char *user = check->sandbox->identity.name;
    AUTO_FREE char *said =
        xformat("%s%s", buffer_text(&result->output), buffer_text(&result->errors));
    AUTO_LIST commands = {0};
    AUTO_LIST wide = {0};
    if (!read_listing(buffer_text(&result->output), &commands) &&
        result->exit_status != NOT_FOUND && strstr(said, "not allowed to run sudo") == NULL &&
        strstr(said, "may not run sudo") == NULL && strstr(said, "password is required") == NULL &&
        strstr(said, "no new privileges") == NULL) {
        posture_add_reason(check, result);
        return POSTURE_UNKNOWN;
    }
    for (size_t i = 0; i < commands.count; i++) {
        if (!is_allowed(check->section, commands.items[i]) && !is_executor(commands.items[i], said))
            list_add(&wide, commands.items[i]);
    }
    if (wide.count == 0) {
        buffer_printf(&check->detail,
                      commands.count > 0 ? "sudo lets %s run only what is declared"
                                         : "sudo lets %s run nothing unattended",
                      user);
        return POSTURE_NARROW;
    }
    buffer_printf(&check->detail, "sudo lets %s run ", user);
    posture_add_some(check, &wide);
    buffer_printf(&check->detail,
                  "; take that out of sudoers, or declare a rule with \"allow\" in [posture %s]",
                  check->section->name);
    return POSTURE_WIDE;
}

enum posture_result posture_sudo(struct posture_check *check) {
    if (check->section == NULL) {
        buffer_add_text(&check->detail,
                        "commands cannot gain privileges, so sudo is of no use to them");
        return POSTURE_NARROW;
    }
    /* Outside the sandbox, since inside sudo cannot even list. -k sets a cached password aside. */
    AUTO_LIST argv = {0};
    list_split(&argv, "env LC_ALL=C sudo -n -k -l", " ");
    if (check->sandbox->identity.switched) {
        list_add(&argv, "-U");
        list_add(&argv, check->sandbox->identity.name);
    }
    AUTO_RESULT result = {0};
    process_run(&(struct process){.argv = argv.items, .timeout = check->timeout, .contained = true},
                &result);
    return judge_sudo(check, &result);
}

enum posture_result posture_command(struct posture_check *check) {
    const char *command = config_text(check->section, "run", "");
    AUTO_LIST argv = {0};
    struct error impossible; /* It was split once already, when the file was read. */
    words_split(command, "", &argv, &impossible);
    AUTO_RESULT result = {0};
    sandbox_run(check->sandbox, argv.items, check->timeout, &result);
    if (result.exit_status >= CANNOT_RUN) {
        posture_add_reason(check, &result);
        return POSTURE_UNKNOWN;
    }
    const bool succeeded = result.exit_status == 0;
    buffer_printf(&check->detail, "\"%s\" %s", command, succeeded ? "succeeds" : "fails");
    if (succeeded == text_is(config_text(check->section, "expect", "failure"), "success"))
        return POSTURE_NARROW;
    buffer_printf(&check->detail, ", which [posture %s] forbids; %s", check->section->name,
                  config_text(check->section, "advice", "narrow the credentials that it uses"));
    while (text_ends(check->detail.data, "."))
        buffer_cut(&check->detail, check->detail.length - 1);
    return POSTURE_WIDE;
}
