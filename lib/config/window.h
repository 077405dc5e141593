/* A span of the week that comes round again, on the wall clock of a time zone. */
#pragma once

#include "config/ini.h"

struct window {
    unsigned days; /* A bit for each day on which it opens, from Sunday. */
    int from;      /* Minutes into the day. With to <= from, it closes on the next day. */
    int to;
    const char *zone;

    int64_t known_minute; /* The last answer, since asking the time zone is slow. */
    int64_t known_end;
};

/* Reads the keys days, from, to and zone. The section must outlive the window. */
bool window_read(struct window *window, const struct config_section *section, struct error *error);

/* When it next closes, or at least a time to ask again; 0 if it is not open now. */
int64_t window_open_until(struct window *window, int64_t now);
