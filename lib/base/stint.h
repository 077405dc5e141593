/*
 * A stint: how long a batch may go on before it commits, since the door may be waiting for the
 * ledger. It starts afresh when the turn to write is won. Were the wait counted, writers that crowd
 * each other would commit after every record, just when batches matter most.
 */
#pragma once

#include <stdbool.h>

void stint_begin(void);
bool stint_is_over(void);
