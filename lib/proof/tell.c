#include "proof/tell.h"

#include "base/clock.h"
#include "base/text.h"
#include "record/record.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum { RECORDS_A_LOOK = 1024, MILLISECONDS_A_FRAME = 100 };

void tell_text(const char *lines) {
    AUTO_BUFFER visible = {0};
    text_add_indented(&visible, "", lines);
    fputs(buffer_text(&visible), stdout);
}

void tell_progress(struct teller *teller, int64_t position) {
    if (position == 0 || position % RECORDS_A_LOOK != 0 || position > teller->total ||
        (teller->drawn && clock_elapsed() - teller->drawn_at < MILLISECONDS_A_FRAME) ||
        !isatty(STDERR_FILENO))
        return;
    fprintf(stderr, ERASE_LINE "checked %lld of %lld records (%.0f%%)", (long long)position,
            (long long)teller->total, 100.0 * (double)position / (double)teller->total);
    teller->drawn = true;
    teller->drawn_at = clock_elapsed();
}

void tell_done(struct teller *teller) {
    if (teller->drawn)
        fputs(ERASE_LINE, stderr);
    teller->drawn = false;
}

void tell_fault(struct teller *teller, int64_t position, const char *id, const char *format, ...) {
    char reason[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    teller->faults++;
    tell_done(teller);
    if (position == 0 && *id == '\0')
        complain("%s", reason);
    else
        complain("record %lld%s%s%s: %s", (long long)position, *id != '\0' ? " (" : "", id,
                 *id != '\0' ? ")" : "", reason);
    if (teller->as_text)
        return;
    json_auto_t *record = record_new("fault", id_fresh().text);
    json_object_set_new(record, "position", position != 0 ? json_integer(position) : json_null());
    field_set_text(record, "record", *id != '\0' ? id : NULL);
    field_set_text(record, "reason", reason);
    tree_print(record);
}
