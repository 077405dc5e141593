/*
 * The first value that ssh meets for an option wins, and the command line comes first. So what is
 * set here holds even where an ssh configuration is named.
 */
#include "host/ssh.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static const struct {
    const char *key;
    const char *usual; /* Beside the configuration. */
} identities[] = {[HOST_PROBE] = {"probe-key", "ssh/probe"},
                  [HOST_FIX] = {"fix-key", "ssh/fix"},
                  [HOST_JUMP] = {"jump-key", "ssh/jump"}};

static const char *const options[] = {
    "BatchMode=yes",
    "StrictHostKeyChecking=yes",
    "NoHostAuthenticationForLocalhost=no",
    "GlobalKnownHostsFile=/dev/null",
    "UpdateHostKeys=no",
    "VerifyHostKeyDNS=no",
    "PreferredAuthentications=publickey",
    "IdentitiesOnly=yes",
    "IdentityAgent=none",
    "ForwardAgent=no",
    "ForwardX11=no",
    "ClearAllForwardings=yes",
    "Tunnel=no",
    "ControlPath=none", /* A shared connection would carry another key's forced command. */
    "RequestTTY=no",
    "RemoteCommand=none",
    "EscapeChar=none",
    "ServerAliveInterval=10",
    "ServerAliveCountMax=3",
    "LogLevel=ERROR",
};

static char *path_of(const struct config_section *host, const char *key, const char *usual) {
    return path_from(host->config->folder, config_text(host, key, usual));
}

char *ssh_key_path(const struct config_section *host, enum host_errand errand) {
    return path_of(host, identities[errand].key, identities[errand].usual);
}

char *ssh_known_hosts_path(const struct config_section *host) {
    return path_of(host, "known-hosts", "ssh/known_hosts");
}

int64_t ssh_connect_timeout(const struct config_section *host) {
    return config_duration(host, "connect-timeout", 10 * SECOND);
}

void host_files(const struct config *config, struct list *paths) {
    config_foreach (host, config, "host") {
        char *const own[] = {ssh_key_path(host, HOST_PROBE), ssh_key_path(host, HOST_FIX),
                             ssh_key_path(host, HOST_JUMP), ssh_known_hosts_path(host),
                             xstrdup(config_text(host, "ssh-config", ""))};
        for (size_t i = 0; i < COUNT(own); i++) {
            if (*own[i] != '\0' && !list_has(paths, own[i]))
                list_add(paths, own[i]);
            free(own[i]);
        }
    }
}

/* Adds text between quotes, safe from ssh's % tokens; a quote within it becomes inner_quote. */
static void add_quoted(struct buffer *out, const char *text, char quote, const char *inner_quote) {
    buffer_add_byte(out, quote);
    for (; *text != '\0'; text++) {
        if (*text == quote || *text == '%')
            buffer_add_text(out, *text == quote ? inner_quote : "%%");
        else
            buffer_add_byte(out, *text);
    }
    buffer_add_byte(out, quote);
}

static bool add_file(struct list *argv, const char *option, const char *path, const char *what,
                     struct error *error) {
    if (strpbrk(path, "\\\n") != NULL || strstr(path, "${") != NULL)
        return fail(error, EX_UNAVAILABLE, "ssh cannot be given the path of its %s, %s", what,
                    path);
    if (access(path, R_OK) != 0)
        return fail(error, EX_UNAVAILABLE, "its %s, %s, cannot be read: %s", what, path,
                    strerror(errno));
    AUTO_BUFFER word = {0};
    buffer_printf(&word, "-o%s=", option);
    add_quoted(&word, path, '"', "\\\"");
    list_add(argv, word.data);
    return true;
}

static void add_destination(struct list *argv, const struct config_section *host) {
    const bool has_own = config_text(host, "ssh-config", NULL) != NULL;
    const char *user = config_text(host, "user", has_own ? NULL : "hookline");
    if (user != NULL)
        list_adopt(argv, xformat("-oUser=%s", user));
    if (config_text(host, "port", NULL) != NULL)
        list_adopt(argv, xformat("-oPort=%d", (int)config_number(host, "port", 22)));
    list_add(argv, "--");
    list_add(argv, config_text(host, "address", host->name));
}

/*
 * All but the destination. ProxyJump would pass none of our options to the jump host's ssh, so that
 * one is spelled out, for the shell by which ssh starts it.
 */
// NOLINTNEXTLINE(misc-no-recursion): the configuration bounds the number of jumps.
static bool add_way(struct list *argv, const struct config_section *host, enum host_errand errand,
                    struct error *error) {
    AUTO_FREE char *key = ssh_key_path(host, errand), *known = ssh_known_hosts_path(host);
    list_add(argv, "ssh");
    list_adopt(argv, xformat("-F%s", config_text(host, "ssh-config", "/dev/null")));
    for (size_t i = 0; i < COUNT(options); i++)
        list_adopt(argv, xformat("-o%s", options[i]));
    list_adopt(argv, xformat("-oConnectTimeout=%lld",
                             (long long)((ssh_connect_timeout(host) + SECOND - 1) / SECOND)));
    if (!add_file(argv, "IdentityFile", key, identities[errand].key, error) ||
        !add_file(argv, "UserKnownHostsFile", known, "known-hosts", error))
        return false;
    if (config_text(host, "jump", NULL) == NULL)
        return true;

    const struct config_section *jump =
        config_find(host->config, "host", config_text(host, "jump", ""));
    AUTO_LIST hop = {0};
    if (!add_way(&hop, jump, HOST_JUMP, error))
        return fail_within(error, "by way of %s", jump->name);
    add_destination(&hop, jump);
    AUTO_BUFFER command = {0};
    buffer_add_text(&command, "-oProxyCommand=ssh -W '[%h]:%p' -oLogLevel=INFO");
    for (size_t i = 1; i < hop.count; i++) {
        buffer_add_byte(&command, ' ');
        add_quoted(&command, hop.items[i], '\'', "'\\''");
    }
    list_add(argv, command.data);
    return true;
}

bool ssh_arguments(const struct config_section *host, enum host_errand errand, struct list *argv,
                   struct error *error) {
    if (!add_way(argv, host, errand, error))
        return fail_within(error, "cannot reach %s", host->name);
    list_add(argv, "-oPermitLocalCommand=yes");
    list_add(argv, "-oLocalCommand=echo " SSH_CONNECTED);
    add_destination(argv, host);
    /* With no command, a key that lacks its forced one would give our input to a login shell. */
    list_add(argv, "echo " SSH_UNFORCED);
    return true;
}

bool ssh_prepare(const void *unused) {
    (void)unused;
    /* A service user's shell is nologin, and a terminal's signals are ours to act on. */
    return setsid() >= 0 && unsetenv("SSH_AUTH_SOCK") == 0 && setenv("SHELL", "/bin/sh", 1) == 0 &&
           setenv("LC_ALL", "C", 1) == 0;
}
