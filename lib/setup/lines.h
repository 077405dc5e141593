/* What an operator pastes into inetd, cron and Alertmanager. For lib/setup alone. */
#pragma once

#include "base/buffer.h"
#include "config/config.h"

#include <jansson.h>

struct site {
    const struct config *config;
    const char *user;
    char host[256]; /* As inetd takes it. */
    long port;      /* The door's. The board's is the next. */
};

/* Reads HOST:PORT, or a port alone. */
bool site_read_address(struct site *site, const char *address, struct error *error);

/* Sets inetd, crontab and alertmanager; each is null where it cannot be given. */
void lines_set(json_t *record, const struct site *site);

/* Adds those, with what to do with each. */
void lines_add_text(struct buffer *out, const json_t *record, const struct site *site);
