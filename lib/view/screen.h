/* Text on its way to a terminal. Whatever is added is made safe, and measured in columns. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

struct screen {
    struct buffer text;
    size_t width;
    size_t column;
    bool colour;
};

#define AUTO_SCREEN AUTO(screen_release) struct screen

/* As wide as the terminal on stdout, from 80 columns to 120. */
struct screen screen_open(void);
void screen_release(struct screen *screen);

/* Writes out what has been added. */
void screen_flush(struct screen *screen);

/* A style is a tone of board.h, "bold", or NULL for none. */
void screen_add(struct screen *screen, const char *style, const char *text);
void screen_printf(struct screen *screen, const char *style, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Adds as much of text as ends by a column, and "..." if that is not all. */
void screen_fit(struct screen *screen, const char *style, const char *text, size_t end);

/* Adds text so that it ends at a column. */
void screen_right(struct screen *screen, const char *style, const char *text, size_t end);

/* Adds text in as many rows as it takes, each beginning at this column, and ends the last. */
void screen_wrap(struct screen *screen, const char *style, const char *text);

/* Moves on to a column, or by one space if that has been passed. */
void screen_tab(struct screen *screen, size_t column);
void screen_end_line(struct screen *screen);
