/* Other hosts: which one an alert is about, and the way there over OpenSSH. */
#pragma once

#include "base/process.h"
#include "config/config.h"

#include <jansson.h>

/* Each has its own key, which that host's authorized_keys ties to one forced command. */
enum host_errand { HOST_PROBE, HOST_FIX };

/* The [host] that an event's labels name, or NULL for this one. */
const struct config_section *host_of_event(const struct config *config, const json_t *event);

/*
 * Gives input to the errand's forced command there. Fails, with EX_UNAVAILABLE and a sentence, only
 * if that is sure not to have started; after a connection is lost the exit status is 255.
 */
bool host_ssh(const struct config_section *host, enum host_errand errand, const char *input,
              int64_t timeout, struct process_result *result, struct error *error);
