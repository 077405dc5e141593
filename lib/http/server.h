/* Serves HTTP/1.1 from one thread, with bounded memory and a deadline for every client. */
#pragma once

#include "http/listen.h"
#include "http/service.h"

/*
 * Returns when there is no client and none can come, when the service has been idle for long
 * enough, or soon after a request to stop (the caller calls stop_catch).
 */
bool http_serve(const struct entrances *entrances, const struct http_service *service,
                struct error *error);
