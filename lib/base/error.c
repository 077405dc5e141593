#include "base/error.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>

static bool using_syslog;

void error_set(struct error *error, int status, const char *format, ...) {
    char message[sizeof error->message]; /* The old message may be among the arguments. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(error->message, message, strlen(message) + 1);
    error->status = status;
}

void error_prefix(struct error *error, const char *format, ...) {
    char context[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    error_set(error, error->status, "%s: %s", context, error->message);
}

void complain(const char *format, ...) {
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    AUTO_BUFFER line = {0};
    if (!using_syslog)
        buffer_printf(&line, "%s: ", program_invocation_short_name);
    text_add_visible(&line, message);
    if (using_syslog) {
        syslog(LOG_WARNING, "%s", buffer_text(&line));
        return;
    }
    /* One write, so that the lines of a pipeline's stages do not mix. */
    buffer_add_byte(&line, '\n');
    write_fully(STDERR_FILENO, line.data, line.length);
}

void complain_to_syslog(void) {
    openlog(program_invocation_short_name, LOG_PID, LOG_DAEMON);
    using_syslog = true;
}
