/* Loads the policy, and finds rules by name. A hook pays for the loading at every call. */
#include "guard/policy.h"

#include "base/file.h"
#include "config/work.h"
#include "guard/shape.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { POLICY_SIZE_LIMIT = 1024 * 1024 };

static const unsigned char shipped_text[] = {
#include "guard/shell.conf.inc"
#include "guard/system.conf.inc"

#include "guard/network.conf.inc"
#include "guard/services.conf.inc"

#include "guard/clusters.conf.inc"
    0};

static const unsigned char work_text[] = {
#include "guard/work.conf.inc"
    0};

static size_t bucket_of(const char *name, size_t length) {
    size_t hash = 5381;
    for (size_t i = 0; i < length; i++)
        hash = hash * 33 + (unsigned char)name[i];
    return hash % POLICY_BUCKETS;
}

void policy_add(struct policy *policy, const char *name, size_t length, const struct rule *rule) {
    struct rule_link **bucket = &policy->buckets[bucket_of(name, length)];
    struct rule_link *link = arena_take(&policy->arena, sizeof *link);
    *link = (struct rule_link){name, length, rule, *bucket};
    *bucket = link;
}

const struct rule_link *policy_next(const struct policy *policy, const char *name,
                                    const struct rule_link *after) {
    const size_t length = strlen(name);
    const struct rule_link *link = after ? after->next : policy->buckets[bucket_of(name, length)];
    while (link != NULL && (link->length != length || memcmp(link->name, name, length) != 0))
        link = link->next;
    return link;
}

bool policy_lists(const struct policy *policy, const char *list, const char *word) {
    policy_foreach(link, policy, list) {
        if (shape_fits(word, link->rule->each, true))
            return true;
    }
    return false;
}

/* Only a file that is not there is no policy: one that cannot be read may have held a "never". */
static bool read_users_text(const char *path, struct buffer *text, struct error *error) {
    struct stat status;
    if (lstat(path, &status) != 0 && (errno == ENOENT || errno == ENOTDIR))
        return true;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return fail(error, EX_CONFIG, "%s: not a plain file", path);
    if (!file_read_text(path, POLICY_SIZE_LIMIT, text, error)) {
        error->status = EX_CONFIG;
        return false;
    }
    int line = 1;
    for (size_t i = 0; i < text->length; i++) {
        line += text->data[i] == '\n';
        if ((unsigned char)text->data[i] < '\t')
            return fail(error, EX_CONFIG, "%s:%d: holds a control character", path, line);
    }
    return true;
}

bool policy_load_as(struct policy **result, const struct config *config, bool for_work,
                    struct error *error) {
    AUTO_FREE char *path = path_from(config->folder, "policy");
    AUTO_BUFFER users = {0};
    if (!read_users_text(path, &users, error))
        return false;
    AUTO_POLICY *policy = xalloc(1, sizeof *policy);
    AUTO_FREE char *shipped = policy_shipped_text(for_work);
    policy->for_work = for_work;
    policy->digest = digest_hex(digest_of_pair(shipped, buffer_text(&users)));
    if (!policy_parse(policy, "the shipped policy",
                      arena_copy(&policy->arena, shipped, strlen(shipped)), error) ||
        !policy_parse(policy, path, arena_copy(&policy->arena, buffer_text(&users), users.length),
                      error))
        return false;
    *result = policy;
    policy = NULL;
    return true;
}

bool policy_load(struct policy **result, const struct config *config, struct error *error) {
    return policy_load_as(result, config, config_work(config) != NULL, error);
}

void policy_release(struct policy **policy) {
    if (*policy != NULL)
        arena_release(&(*policy)->arena);
    free(*policy);
    *policy = NULL;
}

const char *policy_digest(const struct policy *policy) {
    return policy->digest.text;
}

char *policy_shipped_text(bool for_work) {
    return xformat("%s%s", (const char *)shipped_text, for_work ? (const char *)work_text : "");
}
