/* A verb's answer, when that is a list of records. */
#pragma once

#include "base/buffer.h"

#include <jansson.h>

/* Prints each record: told for a person, or as JSON. If there are none, a person is told that. */
typedef void record_teller(struct buffer *out, const json_t *record);
void records_print(bool as_text, const json_t *records, record_teller *tell, const char *none);
