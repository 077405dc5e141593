/* The forced command by which another node investigates this host. */
#pragma once

#include "config/config.h"

/* Answers requests on stdin. */
bool serve_requests(const struct config *config, struct error *error);
