/* From a command's complaint to the setting that would answer it. */
#include "probe/reach.h"

#include "base/file.h"
#include "base/text.h"
#include "base/user.h"
#include "sandbox/places.h"

#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_ADVICE = 3, MOST_LINES = 200, PATH_SHOWN = 300 };

/* Complaints that name no path, and the setting that answers them unless it is there already. */
static const struct {
    const char *sign;
    const char *given;
    const char *advice;
} known[] = {
    {"netlink socket", "netlink", "\"netlink = yes\" in [probe] lets ss and ip ask the kernel."},
    {"connect to bus", "socket",
     "\"socket = /run/dbus/system_bus_socket\" in [probe] lets systemctl ask systemd."},
    {"connect to system scope bus", "socket",
     "\"socket = /run/dbus/system_bus_socket\" in [probe] lets systemctl ask systemd."},
    {"not resolve host", "dns", "\"dns = yes\" in [probe] lets commands look names up."},
    {"failure in name resolution", "dns", "\"dns = yes\" in [probe] lets commands look names up."},
    {"dial udp", "dns", "\"dns = yes\" in [probe] lets commands look names up."},
    {"dial unix", "socket", "\"socket = PATH\" in [probe] opens one Unix socket."},
    {"nteractive authentication required", "",
     "systemd takes orders from this user only by a polkit rule; see hookline-work(7)."},
    {"no new privileges", "", "Commands cannot gain privileges, and no setting opens that."},
    {"read kernel buffer failed", "",
     "The kernel's log is kept from ordinary users here; the journal and /var/log have a copy."},
};

static const char *const denials[] = {"permission denied", "operation not permitted",
                                      "read-only file system"};

static char *advise_on_writing(const struct sandbox *sandbox, const char *path) {
    if (!sandbox->for_work)
        return xstrdup("Commands can change nothing outside $TMPDIR, and no setting opens that.");
    AUTO_FREE char *resolved = places_resolve(path);
    AUTO_FREE char *folder = path_folder(resolved);
    return places_within(resolved, &sandbox->writable)
               ? xformat("The user %s, who runs the commands, needs leave to write in %.*s.",
                         sandbox->identity.name, PATH_SHOWN, folder)
               : xformat("\"write = %.*s\" in [work] would let a plan change what is there.",
                         PATH_SHOWN, folder);
}

static char *advise_group(const struct sandbox *sandbox, const char *group, const char *what) {
    if (sandbox->identity.switched)
        return xformat("\"groups = %s\" in [probe] would open %.*s.", group, PATH_SHOWN, what);
    return xformat("Adding %s to the group %s would open %.*s.", sandbox->identity.name, group,
                   PATH_SHOWN, what);
}

/* Prints the first part of a path that the user's permissions stop at, if any does. */
static int print_barrier(const void *argument) {
    const char *path = argument;
    char part[PATH_MAX] = "";
    for (size_t length = 1; length <= strlen(path) && length < sizeof part; length++) {
        memcpy(part, path, length);
        if ((path[length] == '/' || path[length] == '\0') &&
            access(part, path[length] == '/' ? X_OK : R_OK) != 0 && errno == EACCES)
            return !write_fully(STDOUT_FILENO, part, length);
    }
    return 0;
}

/* Asked from inside, where the way may have been cleared. */
static char *advise_on_permissions(const struct sandbox *sandbox, const char *path) {
    AUTO_RESULT result = {0};
    sandbox_call(sandbox, print_barrier, path, &result);
    const char *barrier = buffer_text(&result.output), *user = sandbox->identity.name;
    struct stat status;
    if (stat(barrier, &status) != 0)
        return advise_on_writing(sandbox, path);
    const bool on_the_way = !text_is(barrier, path);
    const struct group *group = getgrgid(status.st_gid);
    if (group != NULL && status.st_gid != 0 && status.st_mode & (on_the_way ? S_IXGRP : S_IRGRP))
        return advise_group(sandbox, group->gr_name, barrier);
    bool listed = false; /* And closed all the same, so listing more will not help. */
    for (size_t i = 0; i < sandbox->named.count; i++)
        listed = listed || (path_within(sandbox->named.items[i], barrier) &&
                            path_within(path, sandbox->named.items[i]));
    if (sandbox->identity.switched && !listed)
        return xformat("\"read = %.*s\" in [probe] would open it, which is closed to %s.",
                       PATH_SHOWN, barrier, user);
    AUTO_FREE char *owner = user_name(status.st_uid);
    return xformat(
        "%.*s belongs to %s and is closed to %s; \"setfacl -m u:%s:%s\" on it would open it.",
        PATH_SHOWN, barrier, owner, user, user, on_the_way ? "x" : "rX");
}

char *reach_advice_on(const struct sandbox *sandbox, const char *named) {
    if (text_starts(named, "/proc/") && strspn(named + strlen("/proc/"), "0123456789") > 0)
        return xstrdup("Other processes' environment, memory and descriptors are closed to "
                       "commands, and no setting opens them.");
    AUTO_FREE char *path = places_resolve(named);
    AUTO_FREE char *folder = path_folder(path);
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (places_standing(sandbox, path) == PLACE_HIDDEN)
        return xformat("%.*s is kept secret from commands, and no setting opens it.", PATH_SHOWN,
                       path);
    if (exists && S_ISSOCK(status.st_mode))
        return xformat("\"socket = %.*s\" in [probe] would open it.", PATH_SHOWN, path);
    if (exists && (S_ISBLK(status.st_mode) || S_ISCHR(status.st_mode)))
        return xstrdup("Devices are closed to commands.");
    if (places_standing(sandbox, path) != PLACE_READABLE)
        return !exists && access(folder, X_OK) == 0
                   ? advise_on_writing(sandbox, path)
                   : xformat("\"read = %.*s\" in [probe] would open it to reading.", PATH_SHOWN,
                             path);
    return advise_on_permissions(sandbox, path);
}

/* The last absolute path in a line: the first may be the program's own. The caller frees it. */
static char *path_in(const char *line) {
    char *found = NULL;
    for (const char *at = line; (at = strchr(at, '/')) != NULL; at++) {
        if (at > line && strchr(" '\"`(", at[-1]) == NULL)
            continue;
        const char *end =
            at > line && strchr("'\"", at[-1]) != NULL ? strchr(at, at[-1]) : strstr(at, ": ");
        const char *reason = strstr(at, " (");
        if (end == NULL)
            end = reason != NULL ? reason : at + strlen(at);
        free(found);
        found = xstrndup(at, (size_t)(end - at));
        at = end - 1;
    }
    return found;
}

static bool is_given(const struct sandbox *sandbox, const char *key) {
    const struct openings *openings = &sandbox->openings;
    return (text_is(key, "netlink") && openings->netlink) ||
           (text_is(key, "dns") && openings->dns) ||
           (text_is(key, "socket") && openings->sockets.count > 0);
}

static char *advise_on_line(const struct sandbox *sandbox, const char *line) {
    const char *told = strstr(line, KEEPER_SAYS);
    if (told != NULL && strstr(told, "[probe]") != NULL)
        return xformat("In the sandbox %.*s.", PATH_SHOWN, told + strlen(KEEPER_SAYS));
    if (strstr(line, "not seeing messages from") != NULL ||
        strstr(line, "No journal files were opened due to") != NULL)
        return advise_group(sandbox, "systemd-journal", "the journal");
    for (size_t i = 0; i < COUNT(known); i++) {
        if (strstr(line, known[i].sign) != NULL)
            return is_given(sandbox, known[i].given) ? NULL : xstrdup(known[i].advice);
    }
    for (size_t i = 0; i < COUNT(denials); i++) {
        AUTO_FREE char *path = strcasestr(line, denials[i]) != NULL ? path_in(line) : NULL;
        if (path != NULL)
            return i == 0 || text_starts(path, "/proc/") ? reach_advice_on(sandbox, path)
                                                         : advise_on_writing(sandbox, path);
    }
    return NULL;
}

/* What [probe] opens is open without a signature too, so a plan's openings belong in [work]. */
static void refer_to_work(char *sentence) {
    char *section = strstr(sentence, "[probe]");
    if (section == NULL ||
        (strstr(sentence, "\"socket = ") == NULL && strstr(sentence, "\"connect = ") == NULL))
        return;
    const char *rest = section + strlen("[probe]");
    memmove(mempcpy(section, "[work]", strlen("[work]")), rest, strlen(rest) + 1);
}

char *reach_advice(const struct sandbox *sandbox, const char *errors) {
    AUTO_LIST lines = {0};
    AUTO_LIST advice = {0};
    list_split(&lines, errors, "\n");
    int asked = 0;
    for (size_t i = 0;
         i < lines.count && i < MOST_LINES && advice.count < MOST_ADVICE && asked < 4 * MOST_ADVICE;
         i++) {
        AUTO_FREE char *sentence = advise_on_line(sandbox, lines.items[i]);
        asked += sentence != NULL;
        if (sentence != NULL && sandbox->for_work)
            refer_to_work(sentence);
        if (sentence != NULL && !list_has(&advice, sentence))
            list_add(&advice, sentence);
    }
    if (advice.count == 0 &&
        (strcasestr(errors, denials[0]) != NULL || strcasestr(errors, denials[1]) != NULL))
        return xstrdup(sandbox->for_work
                           ? "In [work], \"write\" opens a folder to changes, and \"socket\" or "
                             "\"connect\" a server; hookline-work(7) lists what nothing opens."
                           : "In [probe], \"read\" or \"groups\" opens a file to reading, and "
                             "\"socket\" or \"connect\" a server; no setting opens a change.");
    return advice.count > 0 ? list_join(&advice, " ") : NULL;
}
