/* The answers of lib/view, laid out for a terminal. */
#pragma once

#include "record/story.h"
#include "view/screen.h"

void display_board(struct screen *screen, const json_t *board);
void display_why(struct screen *screen, const json_t *why);
void display_stats(struct screen *screen, const json_t *stats); /* In display_stats.c. */

/* One episode's row, under the names of its stages. */
void display_episode(struct screen *screen, const json_t *row);

/* What came in or went out with a record, unwrapped, and with nothing left out. */
void display_bytes(struct screen *screen, const json_t *record);

/* A tool call, an intent or an execution: who ran what, and how it ended. */
void display_tool_call(struct screen *screen, struct story *story, const json_t *record);
