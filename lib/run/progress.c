#include "run/progress.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "run/display.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

enum { USUAL_WIDTH = 80, NARROWEST = 40, LEAD_WIDTH = 16 };

static int64_t waiting_since; /* 0 when the moving line is not shown. */

static size_t terminal_width(void) {
    struct winsize size;
    return (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col >= NARROWEST
                ? size.ws_col
                : USUAL_WIDTH) -
           1;
}

void progress_wait(const char *activity) {
    if (!isatty(STDERR_FILENO) || text_is(getenv("TERM"), "dumb"))
        return;
    if (waiting_since == 0)
        waiting_since = clock_elapsed();
    AUTO_BUFFER line = {0};
    buffer_printf(&line, CLEAR_LINE "  %-4s %6llds  ", "...",
                  (long long)((clock_elapsed() - waiting_since) / SECOND));
    display_clipped(&line, activity, terminal_width() - LEAD_WIDTH);
    write_fully(STDERR_FILENO, line.data, line.length);
}

void progress_clear(void) {
    if (waiting_since != 0)
        write_fully(STDERR_FILENO, CLEAR_LINE, strlen(CLEAR_LINE));
    waiting_since = 0;
}

void progress_see(const json_t *call) {
    if (!isatty(STDERR_FILENO))
        return;
    AUTO_BUFFER line = {0};
    progress_clear();
    display_call(&line, call, terminal_width());
    write_fully(STDERR_FILENO, line.data, line.length);
}
