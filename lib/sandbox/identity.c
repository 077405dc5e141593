#include "sandbox/identity.h"

#include "base/user.h"

#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NOBODY = 65534, MOST_GROUPS = 1024 };

void identity_release(struct identity *identity) {
    free(identity->groups);
    free(identity->name);
    *identity = (struct identity){0};
}

static bool read_id(const char *text, unsigned *id) {
    const size_t digits = strspn(text, "0123456789");
    *id = (unsigned)strtoul(text, NULL, 10);
    return digits > 0 && digits < 10 && text[digits] == '\0';
}

static bool choose_user(struct identity *identity, const char *user, struct error *error) {
    unsigned number = NOBODY;
    const bool numbered = user != NULL && read_id(user, &number);
    const struct passwd *entry =
        numbered ? getpwuid(number) : getpwnam(user != NULL ? user : "nobody");
    if (entry == NULL && user != NULL && !numbered)
        return fail(error, EX_CONFIG, "[probe] user: there is no user \"%s\"", user);
    identity->uid = entry != NULL ? entry->pw_uid : number;
    identity->gid = entry != NULL ? entry->pw_gid : number;
    identity->name = entry != NULL ? xstrdup(entry->pw_name) : xformat("%u", number);
    int count = MOST_GROUPS;
    if (entry != NULL && user != NULL &&
        getgrouplist(identity->name, identity->gid, identity->groups, &count) > 0)
        identity->group_count = (size_t)count;
    return identity->uid != 0 ||
           fail(error, EX_CONFIG, "[probe] user: commands never run as root; name another user");
}

bool identity_choose(struct identity *identity, const char *user, const struct list *groups,
                     struct error *error) {
    identity->groups = xalloc(MOST_GROUPS + groups->count, sizeof(gid_t));
    identity->switched = geteuid() == 0;
    if (!identity->switched) {
        const int count = getgroups(MOST_GROUPS, identity->groups);
        identity->group_count = count > 0 ? (size_t)count : 0;
        identity->uid = geteuid();
        identity->gid = getegid();
        identity->name = user_name(identity->uid);
        return true;
    }
    if (!choose_user(identity, user, error))
        return false;
    for (size_t i = 0; i < groups->count; i++) {
        unsigned number;
        const struct group *group = getgrnam(groups->items[i]);
        if (group == NULL && !read_id(groups->items[i], &number))
            return fail(error, EX_CONFIG, "[probe] groups: there is no group \"%s\"",
                        groups->items[i]);
        identity->groups[identity->group_count++] = group != NULL ? group->gr_gid : number;
    }
    return true;
}

static bool join_groups(const struct identity *identity) {
    return setgroups(identity->group_count, identity->groups) == 0 &&
           setresgid(identity->gid, identity->gid, identity->gid) == 0;
}

bool identity_borrow(const struct identity *identity) {
    if (!identity->switched)
        return true;
    if (!join_groups(identity))
        return false;
    setfsuid(identity->uid);
    return (uid_t)setfsuid(identity->uid) == identity->uid; /* It has no other way to fail. */
}

void identity_put_down(const struct identity *identity) {
    if (identity->switched)
        setfsuid(0);
}

bool identity_assume(const struct identity *identity) {
    /* Emptying the bounding set takes a capability; with no_new_privs it is only tidiness. */
    for (int number = 0; prctl(PR_CAPBSET_DROP, number, 0, 0, 0) == 0; number++)
        continue;
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    const struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
    return (!identity->switched || join_groups(identity)) &&
           setresuid(identity->uid, identity->uid, identity->uid) == 0 &&
           syscall(SYS_capset, &header, none) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
}
