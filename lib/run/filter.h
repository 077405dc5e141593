/* hook-probe as a filter: it queues what is to be investigated, and rings the workers. */
#pragma once

#include "run/queue.h"

bool probe_filter_run(const struct queue *queue, struct error *error);
