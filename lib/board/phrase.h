/*
 * How a template puts a value into words. Each phrase gives text, which is escaped here.
 *
 *   (none)    one line, cut if it is long          ago       a time, as "4 min ago" or "in 2 h"
 *   capital   the same, with a capital letter      clock     a time of day
 *   opening   several lines, cut as soon           date      a day, as "1 Mar"
 *   lines     the same, cut past a call's output   moment    both, and "UTC"
 *   whole     the same, never cut                  duration  milliseconds
 *   json      indented JSON                        money     dollars, or "unknown"
 *   command   an argv, quoted, never cut           count     a number, or an array's length
 *   url       percent-encoded                      s         "s" unless that count is 1
 *   short     the start of a digest
 */
#pragma once

#include "base/buffer.h"

#include <jansson.h>

void phrase_add(struct buffer *out, const char *name, const json_t *value);
