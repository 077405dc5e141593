/*
 * One small POST to the door's Unix socket, without libcurl, which every cron job would pay to
 * load.
 */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

/*
 * Succeeds once the door has answered 200. It tries again while the door is busy, until time is up.
 * Fails with EX_UNAVAILABLE if nobody listens, EX_DATAERR if refused, EX_TEMPFAIL if not answered.
 */
bool post_to_door(const char *socket_path, const char *target, const struct buffer *json,
                  int64_t patience, struct error *error);
