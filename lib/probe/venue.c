#include "probe/venue.h"

#include "base/text.h"
#include "probe/posture.h"
#include "probe/reach.h"
#include "record/proposal.h"
#include "snapshot/snapshot.h"
#include "json/field.h"

#include <strings.h>
#include <unistd.h>

void venue_choose(struct venue *venue, const struct config *config, const json_t *event) {
    (void)config;
    (void)event;
    *venue = (struct venue){.name = proposal_local_host(), .sandbox = SANDBOX_NONE};
}

void venue_release(struct venue *venue) {
    if (venue->name.text[0] != '\0')
        sandbox_release(&venue->sandbox);
}

bool venue_open(struct venue *venue, const struct config *config, json_t **measured,
                struct error *error) {
    return posture_prove(&venue->sandbox, config, measured, error);
}

void venue_describe(const struct venue *venue, struct buffer *out) {
    reach_describe(&venue->sandbox, out);
}

void venue_shell(const struct venue *venue, const struct policy *policy, const char *command,
                 int64_t timeout, struct process_result *result, struct buffer *refusal) {
    const bool has_bash = access("/bin/bash", X_OK) == 0 || access("/usr/bin/bash", X_OK) == 0;
    if (!guard_allows(policy, command, refusal))
        return;
    buffer_clear(refusal);
    venue_run(venue, (const char *[]){has_bash ? "bash" : "sh", "-c", "--", command, NULL}, timeout,
              result);
}

void venue_run(const struct venue *venue, const char *const *argv, int64_t timeout,
               struct process_result *result) {
    sandbox_run(&venue->sandbox, (char *const *)argv, timeout, result);
}

void venue_snapshot(const struct venue *venue, const char *part, const char *focus,
                    struct process_result *result) {
    (void)venue;
    snapshot_take(part, focus, result);
}

char *venue_advice(const struct venue *venue, const char *errors) {
    return reach_advice(&venue->sandbox, errors);
}

/* Evidence from this host says nothing of another, and a fix here would not mend it. */
char *venue_doubt(const struct venue *venue, const json_t *event) {
    static const char *const labels[] = {"instance", "host", "hostname", "node", "nodename"};
    const char *here = venue->name.text, *named = NULL;
    for (size_t i = 0; i < COUNT(labels); i++) {
        const char *name = field_text(json_object_get(event, "labels"), labels[i]);
        const size_t length = strcspn(name, ".:");
        if (text_starts(name, "localhost") || text_starts(name, "127.") ||
            text_starts(name, "[::1]") ||
            (length == strcspn(here, ".") && strncasecmp(name, here, length) == 0))
            return NULL;
        if (named == NULL && *name != '\0')
            named = name;
    }
    return named == NULL ? NULL
                         : xformat("Whether this is the right host: the alert names %.200s, and "
                                   "the checks ran on %s.",
                                   named, here);
}
