/*
 * How a template puts a value into words. Each phrase gives text, which is escaped here.
 *
 *   (none)    one line, cut if it is very long     ago       a time, as "4 min ago" or "in 2 h"
 *   lines     several lines, cut likewise          clock     a time of day
 *   whole     several lines, never cut             date      a day, as "1 Mar"
 *   json      indented JSON                        moment    both, and "UTC"
 *   command   an argv, quoted, never cut           duration  milliseconds
 *   url       percent-encoded                      money     dollars, or "unknown"
 *   short     the start of a digest                count     a number, or an array's length
 *   capital   with a capital letter                s         "s" unless that count is 1
 */
#pragma once

#include "base/buffer.h"

#include <jansson.h>

void phrase_add(struct buffer *out, const char *name, const json_t *value);
