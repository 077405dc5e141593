/* One connection to a forced command, which answers each line of JSON with one. */
#pragma once

#include "host/host.h"

struct link;

/*
 * Connects and asks the first question; what is printed before an answer that has the member
 * "hookline" is passed over. Sets *link even on failure. The caller releases *answer.
 */
bool link_open(struct link **link, const struct config_section *host, enum host_errand errand,
               const json_t *greeting, int64_t timeout, json_t **answer, struct error *error);

/*
 * The answer is an object, and is otherwise unchecked. A timeout of 0 is none. A failure, or a
 * request to stop, hangs up.
 */
bool link_ask(struct link *link, const json_t *question, int64_t timeout, json_t **answer,
              struct error *error);

void link_hang_up(struct link *link);
void link_release(struct link **link);
