/* The parts of a snapshot. Each adds its rows to out, the most telling first. */
#pragma once

#include "snapshot/census.h"

void snapshot_processes(struct census *census, struct buffer *out);
void snapshot_descriptors(struct census *census, struct buffer *out);
void snapshot_sockets(struct census *census, struct buffer *out);
