/* Live progress on stderr, if that is a terminal: a line for each call, under a line that moves. */
#pragma once

#include <jansson.h>

void progress_wait(const char *activity);
void progress_see(const json_t *call);

/* Takes the moving line away. */
void progress_clear(void);
