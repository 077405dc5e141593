/* Amounts and times, as commands and logs write them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The whole of text is a number with perhaps a unit: 812, 97%, 4.2G, 3.5 MiB. K is 1024. */
bool figure_amount(const char *text, double *amount);

/* The first time in a line. What it leaves out (year, day, zone) is what puts it nearest now. */
bool figure_time(const char *line, int64_t now, int64_t *time);
