/* Whether anything listens at a URL, found by connecting and sending nothing. */
#pragma once

#include "base/error.h"

enum knock { KNOCK_UNTRIED, KNOCK_ANSWERED, KNOCK_FAILED };

/* It is not tried if a proxy would be used. The cause names no part of the URL, a secret. */
enum knock knock_at(const char *url, struct error *cause);

/* Asks the door at HOST:PORT for /healthz. Fails with EX_TEMPFAIL if it says that it is unwell. */
bool knock_for_health(const char *address, struct error *cause);
