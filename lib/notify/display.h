/* Deliveries, previews and letters, told for a person at a terminal. */
#pragma once

#include "base/buffer.h"

#include <jansson.h>

void display_notification(struct buffer *out, const json_t *record);
