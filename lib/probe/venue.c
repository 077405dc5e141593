#include "probe/venue.h"

#include "base/file.h"
#include "base/text.h"
#include "config/work.h"
#include "host/host.h"
#include "probe/posture.h"
#include "probe/reach.h"
#include "probe/remote.h"
#include "record/proposal.h"
#include "snapshot/snapshot.h"
#include "json/field.h"

#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* A work node carries out its plans where it stands. */
static const struct config_section *host_for(const struct config *config, const json_t *event) {
    return event != NULL && !config_is_work_node(config) ? host_of_event(config, event) : NULL;
}

void venue_choose(struct venue *venue, const struct config *config, const json_t *event) {
    const struct config_section *host = host_for(config, event);
    *venue = (struct venue){.name = host != NULL ? id_from(host->name) : proposal_local_host(),
                            .sandbox = SANDBOX_NONE,
                            .remote = host != NULL ? remote_new(host) : NULL};
}

void venue_release(struct venue *venue) {
    if (venue->name.text[0] != '\0')
        sandbox_release(&venue->sandbox);
    remote_release(&venue->remote);
}

/* The host that an event is about. The caller frees the result. */
static char *name_in(const struct config_section *host, const json_t *event) {
    if (host != NULL)
        return xstrdup(host->name);
    const struct id here = proposal_local_host();
    AUTO_LIST names = {0};
    host_names_in(event, &names);
    for (size_t i = 0; i < names.count; i++) {
        const size_t length = strcspn(names.items[i], ".");
        if (host_is_loopback(names.items[i]) ||
            (length == strcspn(here.text, ".") &&
             strncasecmp(names.items[i], here.text, length) == 0))
            return xstrdup(here.text);
    }
    return xformat("%.200s", names.count > 0 ? names.items[0] : here.text);
}

/* Evidence from this host says nothing of another, and a fix here would not mend it. */
char *venue_doubt(const struct venue *venue, const json_t *event) {
    AUTO_FREE char *named = name_in(NULL, event);
    return venue->remote != NULL || text_is(named, venue->name.text)
               ? NULL
               : xformat("Whether this is the right host: the alert names %s, and the checks ran "
                         "on %s.",
                         named, venue->name.text);
}

char *venue_left_out(const struct venue *venue, const struct config *config, const json_t *events) {
    AUTO_LIST others = {0};
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        AUTO_FREE char *name = name_in(host_for(config, event), event);
        if (!text_is(name, venue->name.text) && !list_has(&others, name))
            list_add(&others, name);
    }
    if (others.count == 0 || config_next(config, "host", NULL) == NULL)
        return NULL;
    AUTO_FREE char *names = list_join(&others, ", ");
    return xformat("How things stand on %s, of the same burst: only %s was looked at.", names,
                   venue->name.text);
}

const char *venue_fault(const struct venue *venue) {
    return venue->remote != NULL ? remote_fault(venue->remote) : NULL;
}

bool venue_open(struct venue *venue, const struct config *config, json_t **measured,
                struct error *error) {
    return venue->remote != NULL ? remote_open(venue->remote, measured, error)
                                 : posture_prove(&venue->sandbox, config, measured, error);
}

void venue_describe(const struct venue *venue, struct buffer *out) {
    if (venue->remote != NULL)
        remote_describe(venue->remote, out);
    else
        reach_describe(&venue->sandbox, out);
}

void venue_shell(const struct venue *venue, const struct policy *policy, const char *command,
                 int64_t timeout, struct process_result *result, struct buffer *refusal) {
    const bool has_bash = access("/bin/bash", X_OK) == 0 || access("/usr/bin/bash", X_OK) == 0;
    if (!guard_allows(policy, command, refusal))
        return;
    buffer_clear(refusal);
    if (venue->remote != NULL)
        remote_shell(venue->remote, command, timeout, result, refusal);
    else
        venue_run(venue, (const char *[]){has_bash ? "bash" : "sh", "-c", "--", command, NULL},
                  timeout, result);
}

void venue_run(const struct venue *venue, const char *const *argv, int64_t timeout,
               struct process_result *result) {
    venue_check(venue, NULL, (char *const *)argv, timeout, result);
}

void venue_check(const struct venue *venue, const struct check *check, char *const *argv,
                 int64_t timeout, struct process_result *result) {
    if (venue->remote != NULL)
        remote_run(venue->remote, check, argv, timeout, result);
    else
        sandbox_run(&venue->sandbox, argv, timeout, result);
}

void venue_snapshot(const struct venue *venue, const char *part, const char *focus,
                    struct process_result *result) {
    if (venue->remote != NULL)
        remote_snapshot(venue->remote, part, focus, result);
    else
        snapshot_take(part, focus, result);
}

json_t *venue_place(const struct venue *venue, const char *path) {
    if (venue->remote != NULL)
        return remote_place(venue->remote, path);
    struct stat status;
    if (stat(path, &status) != 0)
        return json_object();
    AUTO_FREE char *resolved = path_absolute(path);
    AUTO_LIST parts = {0};
    const bool whole = reach_parts_of(&venue->sandbox, resolved, &parts);
    return json_pack("{s:b, s:b, s:b, s:o}", "exists", true, "folder", S_ISDIR(status.st_mode),
                     "whole", whole, "parts", tree_from_list(&parts));
}

void venue_readable(const struct venue *venue, const struct config *config, struct list *paths) {
    AUTO_LIST named = {0};
    if (venue->remote != NULL)
        remote_readable(venue->remote, paths);
    else
        config_list(config_find(config, "probe", ""), "read", &named);
    for (size_t i = 0; i < named.count; i++) {
        if (access(named.items[i], F_OK) == 0)
            list_adopt(paths, path_absolute(named.items[i]));
    }
}

char *venue_advice(const struct venue *venue, const char *errors) {
    return venue->remote != NULL ? remote_advice(venue->remote, errors)
                                 : reach_advice(&venue->sandbox, errors);
}
