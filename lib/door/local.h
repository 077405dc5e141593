/*
 * The job socket, where the kernel's word stands in for a secret. No other Unix socket is trusted
 * so, since a proxy may be speaking for the whole Internet on it.
 */
#pragma once

#include "config/config.h"
#include "http/listen.h"

/* Listens on "[recv] socket", if that is set, and opens it to every user. */
bool local_listen(struct entrances *entrances, const struct config *config, struct error *error);

/* The source of a client on the job socket, which the caller frees; NULL for any other client. */
char *local_source(const struct config *config, int client);
