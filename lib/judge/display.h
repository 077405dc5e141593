/* What the judge's verbs print for a person. */
#pragma once

#include "base/buffer.h"

#include <jansson.h>

/* Adds whole lines, safe for a terminal. It adds none for what is not worth a person's reading. */
void display_judgement(struct buffer *out, const json_t *record);
