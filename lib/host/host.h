/* Other hosts: which one an alert is about, and the way there over OpenSSH. */
#pragma once

#include "base/list.h"
#include "base/process.h"
#include "config/config.h"

#include <jansson.h>

/* Each has its own key, which that host's authorized_keys ties to one forced command. */
enum host_errand { HOST_PROBE, HOST_FIX, HOST_JUMP };

/* The [host] that an event's labels name, or that a question was put to; or NULL for this one. */
const struct config_section *host_of_event(const struct config *config, const json_t *event);

/* The [host] that a person named. Fails with EX_USAGE, and the nearest name. */
bool host_find(const struct config *config, const char *name, const struct config_section **host,
               struct error *error);

/* Adds the hosts that an event's labels name, likeliest first, with no scheme, port or path. */
void host_names_in(const json_t *event, struct list *names);

bool host_is_loopback(const char *name);

/* Adds the path of every key and file that ssh is given for any host. */
void host_files(const struct config *config, struct list *paths);

/*
 * Gives input to the errand's forced command there. Fails, with EX_UNAVAILABLE and a sentence, only
 * if that is sure not to have started; after a connection is lost the exit status is 255.
 */
bool host_ssh(const struct config_section *host, enum host_errand errand, const char *input,
              int64_t timeout, struct process_result *result, struct error *error);
