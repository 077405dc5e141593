/* Allows pipelines of plain words whose programs have no way to write. */
#include "guard/guard.h"

#include "base/digest.h"
#include "base/text.h"

#include <stdlib.h>

static const char readers[] = "cat cut df du echo free grep head id ls ps stat tail tr uname "
                              "uptime wc sleep true false seq";

struct policy {
    struct digest_text digest;
};

bool policy_load(struct policy **policy, const struct config *config, struct error *error) {
    (void)config;
    (void)error;
    *policy = xalloc(1, sizeof **policy);
    (*policy)->digest = digest_hex(digest_of_pair(readers, ""));
    return true;
}

void policy_release(struct policy **policy) {
    free(*policy);
    *policy = NULL;
}

const char *policy_digest(const struct policy *policy) {
    return policy->digest.text;
}

bool guard_allows(const struct policy *policy, const char *command, struct buffer *reason) {
    (void)policy;
    AUTO_LIST stages = {0};
    list_split(&stages, command, "|;");
    bool allowed = stages.count > 0 && strpbrk(command, "<>&$`(){}\\\n") == NULL;
    for (size_t i = 0; allowed && i < stages.count; i++) {
        stages.items[i][strcspn(stages.items[i], " ")] = '\0';
        allowed = text_among(stages.items[i], readers);
    }
    buffer_clear(reason);
    buffer_printf(reason, allowed ? "only reads" : "not known to be a read; use one of: %s",
                  readers);
    return allowed;
}
