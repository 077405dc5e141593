#include "sandbox/places.h"

#include "base/file.h"
#include "base/text.h"

#include <glob.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const system_folders[] = {
    "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/usr", "/etc", "/proc", "/sys", "/var/log",
};

/* Granted where they exist: the volatile journal, logins, the resolver, and installed packages. */
static const char system_extras[] = "{run/log,run/utmp,etc/resolv.conf,var/lib/dpkg,var/lib/rpm}";

static const char system_hidden[] = "{etc/shadow*,etc/gshadow*,etc/security/opasswd,etc/ssh/"
                                    "*_key,etc/dropbear,var/backups/*shadow*}";

static const char system_guarded[] =
    "etc/{ssl/private,pki/tls/private,letsencrypt,krb5.keytab,wireguard,kubernetes,rancher,"
    "credstore*,hookline,ipsec.secrets,NetworkManager/system-connections,apt/auth.conf*}";

/* What is in .ssh counts too, since it may be a link to somewhere else. */
static const char ssh_keys[] = "{.ssh,.ssh/*}";
static const char loose_ssh_keys[] = "{.ssh,*/.ssh,id_{rsa,dsa,ecdsa,ed25519}{,_sk}}";

static const char home_guarded[] =
    ".{aws,azure,docker,gnupg,kube,netrc,pgpass,my.cnf,git-credentials,vault-token,"
    "config/gcloud,config/gh,config/hookline,local/state/hookline}";

char *places_resolve(const char *path) {
    char *resolved = realpath(path, NULL);
    const char *slash = strrchr(path, '/');
    if (resolved != NULL || slash == NULL)
        return resolved != NULL ? resolved : path_absolute(path);
    AUTO_FREE char *folder = path_folder(path);
    AUTO_FREE char *above = places_resolve(folder);
    return slash[1] != '\0' ? path_from(above, slash + 1) : xstrdup(above);
}

static void add_resolved(struct list *paths, const char *path) {
    AUTO_FREE char *resolved = places_resolve(path);
    if (!list_has(paths, resolved))
        list_add(paths, resolved);
}

void places_add_matches(struct list *paths, const char *folder, const char *pattern) {
    AUTO_BUFFER literal = {0};
    for (const char *at = folder; *at != '\0'; at++)
        buffer_printf(&literal, "%s%c", strchr("\\*?[]{},", *at) != NULL ? "\\" : "", *at);
    AUTO_FREE char *whole = path_from(buffer_text(&literal), pattern);
    glob_t found = {0};
    glob(whole, GLOB_NOSORT | GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        add_resolved(paths, found.gl_pathv[i]);
    globfree(&found);
}

bool places_within(const char *path, const struct list *folders) {
    for (size_t i = 0; i < folders->count; i++) {
        if (path_within(path, folders->items[i]))
            return true;
    }
    return false;
}

/* From the file alone: listing a directory service could take minutes. */
static void find_homes(struct list *homes) {
    const char *own = getenv("HOME");
    if (own != NULL && *own == '/')
        add_resolved(homes, own);
    places_add_matches(homes, "/", "{root,home/*}");
    FILE *users = fopen("/etc/passwd", "re");
    if (users == NULL)
        return;
    for (const struct passwd *user; (user = fgetpwent(users)) != NULL;) {
        if (user->pw_dir != NULL && *user->pw_dir == '/')
            add_resolved(homes, user->pw_dir);
    }
    fclose(users);
}

static void find_keys(struct sandbox *sandbox) {
    places_add_matches(&sandbox->hidden, "/", system_hidden);
    places_add_matches(&sandbox->guarded, "/", system_guarded);
    AUTO_LIST homes = {0};
    find_homes(&homes);
    for (size_t i = 0; i < homes.count; i++) {
        const char *home = homes.items[i];
        places_add_matches(&sandbox->hidden, home, ssh_keys);
        bool exposed = false;
        for (size_t j = 0; j < sandbox->named.count; j++)
            exposed = exposed || path_within(home, sandbox->named.items[j]) ||
                      path_within(sandbox->named.items[j], home);
        if (exposed)
            places_add_matches(&sandbox->guarded, home, home_guarded);
    }
}

/* Whoever owns a link on the way chooses where it leads, so root must not act on it. */
static bool passes_users_link(const char *path) {
    for (size_t length = 1; length <= strlen(path); length++) {
        if (path[length] != '/' && path[length] != '\0')
            continue;
        AUTO_FREE char *part = xstrndup(path, length);
        struct stat status;
        if (lstat(part, &status) == 0 && S_ISLNK(status.st_mode) && status.st_uid != geteuid())
            return true;
    }
    return false;
}

void places_choose(struct sandbox *sandbox, const struct sandbox_plan *plan) {
    for (size_t i = 0; i < COUNT(system_folders); i++)
        add_resolved(&sandbox->readable, system_folders[i]);
    AUTO_LIST extras = {0};
    places_add_matches(&extras, "/", system_extras);
    for (size_t i = 0; i < extras.count; i++) {
        if (!places_within(extras.items[i], &sandbox->readable))
            list_add(&sandbox->readable, extras.items[i]);
    }
    for (size_t i = 0; i < plan->read.count; i++) {
        const char *path = plan->read.items[i];
        add_resolved(&sandbox->readable, path);
        if (!sandbox->identity.switched || !passes_users_link(path))
            add_resolved(&sandbox->named, path);
        places_add_matches(&sandbox->hidden, path, loose_ssh_keys);
    }
    for (size_t i = 0; i < plan->hidden.count; i++)
        add_resolved(&sandbox->hidden, plan->hidden.items[i]);
    for (size_t i = 0; i < plan->guarded.count; i++)
        add_resolved(&sandbox->guarded, plan->guarded.items[i]);
    find_keys(sandbox);
}

/* Whether the path, or any link on the way to it, lies in the folder. */
static bool passes_through(const char *path, const char *folder) {
    for (size_t length = 1; length <= strlen(path); length++) {
        if (path[length] != '/' && path[length] != '\0')
            continue;
        AUTO_FREE char *part = xstrndup(path, length);
        AUTO_FREE char *resolved = places_resolve(part);
        if (path_within(resolved, folder))
            return true;
    }
    return false;
}

static bool stays_clear(const char *writable, const struct list *paths, bool nor_within,
                        struct error *error) {
    for (size_t i = 0; i < paths->count; i++) {
        AUTO_FREE char *resolved = places_resolve(paths->items[i]);
        if (passes_through(paths->items[i], writable) ||
            (nor_within && path_within(writable, resolved)))
            return fail(error, EX_CONFIG,
                        "[work] write = %s would let commands change %s; name something narrower",
                        writable, paths->items[i]);
    }
    return true;
}

/* A writer could rename what is closed, or put a link where another listed path is looked up. */
bool places_choose_writable(struct sandbox *sandbox, const struct sandbox_plan *plan,
                            struct error *error) {
    for (size_t i = 0; i < plan->write.count; i++) {
        const char *listed = plan->write.items[i];
        AUTO_FREE char *path = places_resolve(listed);
        if (!stays_clear(path, &plan->hidden, true, error) ||
            !stays_clear(path, &plan->kept, true, error) ||
            !stays_clear(path, &sandbox->hidden, true, error) ||
            !stays_clear(path, &sandbox->guarded, false, error) ||
            !stays_clear(path, &plan->sockets, false, error))
            return false;
        for (size_t j = 0; j < plan->read.count; j++) {
            const char *other = plan->read.items[j];
            AUTO_FREE char *above = path_folder(other);
            if (passes_through(above, path))
                return fail(error, EX_CONFIG,
                            "%s lies in [work] write = %s, where commands could replace it with a "
                            "link; list only the outer one",
                            other, listed);
        }
        add_resolved(&sandbox->writable, path);
    }
    return true;
}

/* The length of the longest of the folders that holds the path, or 0. */
static size_t closest(const char *path, const struct list *folders) {
    size_t longest = 0;
    for (size_t i = 0; i < folders->count; i++) {
        if (path_within(path, folders->items[i]) && strlen(folders->items[i]) > longest)
            longest = strlen(folders->items[i]);
    }
    return longest;
}

enum standing places_standing(const struct sandbox *sandbox, const char *path) {
    const size_t granted = closest(path, &sandbox->readable);
    if (places_within(path, &sandbox->hidden))
        return PLACE_HIDDEN;
    if (closest(path, &sandbox->guarded) > granted)
        return PLACE_GUARDED;
    return granted > 0 ? PLACE_READABLE : PLACE_UNLISTED;
}
