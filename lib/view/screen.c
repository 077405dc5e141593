#include "view/screen.h"

#include "base/terminal.h"
#include "base/text.h"
#include "base/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ELLIPSIS "..."

enum { LEAST_WIDTH = 80, GREATEST_WIDTH = 120 };

struct screen screen_open(void) {
    struct winsize size = {0};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col < LEAST_WIDTH)
        size.ws_col = LEAST_WIDTH;
    return (struct screen){.width = size.ws_col < GREATEST_WIDTH ? size.ws_col : GREATEST_WIDTH,
                           .colour = terminal_takes_colour(STDOUT_FILENO)};
}

void screen_release(struct screen *screen) {
    buffer_release(&screen->text);
}

void screen_flush(struct screen *screen) {
    fputs(buffer_text(&screen->text), stdout);
    buffer_clear(&screen->text);
}

/* The large blocks alone, since wcwidth depends on a locale that cron and ssh often lack. */
static size_t columns_of(uint32_t character) {
    static const uint32_t ranges[][3] = {
        {0x300, 0x36F, 0},     {0x1100, 0x115F, 2},  {0x200C, 0x200D, 0}, {0x2E80, 0xA4CF, 2},
        {0xAC00, 0xD7A3, 2},   {0xF900, 0xFAFF, 2},  {0xFE00, 0xFE0F, 0}, {0xFF01, 0xFF60, 2},
        {0x1F300, 0x1FAFF, 2}, {0x20000, 0x3FFFD, 2}};
    for (size_t i = 0; i < COUNT(ranges) && character >= ranges[i][0]; i++) {
        if (character <= ranges[i][1])
            return ranges[i][2];
    }
    return 1;
}

/* How many bytes of safe text fit in so many columns, and how many columns they take. */
static size_t measure(const struct buffer *safe, size_t room, size_t *columns) {
    size_t at = 0;
    for (*columns = 0; at < safe->length;) {
        uint32_t character;
        const size_t size = utf8_read(safe->data + at, safe->length - at, &character);
        if (size == 0 || *columns + columns_of(character) > room)
            break;
        *columns += columns_of(character);
        at += size;
    }
    return at;
}

static void put(struct screen *screen, const char *style, const struct buffer *safe) {
    static const char *const codes[][2] = {{"bold", "1"},  {"none", "2"},       {"good", "32"},
                                           {"busy", "36"}, {"waiting", "1;33"}, {"bad", "31"}};
    const char *code = NULL;
    size_t columns;
    for (size_t i = 0; screen->colour && i < COUNT(codes); i++)
        code = text_is(codes[i][0], style) ? codes[i][1] : code;
    if (code != NULL)
        buffer_printf(&screen->text, "\033[%sm%s\033[0m", code, buffer_text(safe));
    else
        buffer_add_text(&screen->text, buffer_text(safe));
    measure(safe, SIZE_MAX, &columns);
    screen->column += columns;
}

void screen_add(struct screen *screen, const char *style, const char *text) {
    AUTO_BUFFER safe = {0};
    text_add_visible(&safe, text);
    put(screen, style, &safe);
}

void screen_printf(struct screen *screen, const char *style, const char *format, ...) {
    va_list values;
    va_start(values, format);
    AUTO_FREE char *text = xvformat(format, values);
    va_end(values);
    screen_add(screen, style, text);
}

void screen_fit(struct screen *screen, const char *style, const char *text, size_t end) {
    const size_t least = strlen(ELLIPSIS);
    const size_t room = end > screen->column + least ? end - screen->column : least;
    AUTO_BUFFER safe = {0};
    size_t columns;
    text_add_visible(&safe, text);
    if (measure(&safe, room, &columns) < safe.length) {
        buffer_cut(&safe, measure(&safe, room - least, &columns));
        buffer_add_text(&safe, ELLIPSIS);
    }
    put(screen, style, &safe);
}

void screen_right(struct screen *screen, const char *style, const char *text, size_t end) {
    AUTO_BUFFER safe = {0};
    size_t columns;
    text_add_visible(&safe, text);
    measure(&safe, SIZE_MAX, &columns);
    screen_tab(screen, end > columns ? end - columns : 0);
    put(screen, style, &safe);
}

void screen_wrap(struct screen *screen, const char *style, const char *text) {
    const size_t left = screen->column < screen->width / 2 ? screen->column : screen->width / 2;
    AUTO_BUFFER rows = {0};
    text_add_wrapped(&rows, "", *text != '\0' ? text : "-", screen->width - left);
    for (const char *row = rows.data; *row != '\0'; row += strcspn(row, "\n") + 1) {
        AUTO_BUFFER safe = {0};
        buffer_add(&safe, row, strcspn(row, "\n"));
        if (screen->column < left)
            screen_tab(screen, left);
        put(screen, style, &safe);
        screen_end_line(screen);
    }
}

void screen_tab(struct screen *screen, size_t column) {
    const size_t spaces = column > screen->column ? column - screen->column : screen->column > 0;
    buffer_printf(&screen->text, "%*s", (int)spaces, "");
    screen->column += spaces;
}

void screen_end_line(struct screen *screen) {
    buffer_add_byte(&screen->text, '\n');
    screen->column = 0;
}
