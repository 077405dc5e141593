#include "record/reader.h"

#include "base/file.h"
#include "record/record.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { READ_SIZE = 256 * 1024, BACKLOG_SIZE = 32 * 1024, ENCODING_SAMPLE = 4 };

void reader_release(struct reader *reader) {
    buffer_release(&reader->text);
    buffer_release(&reader->undecoded);
}

static void decode(struct reader *reader) {
    struct buffer *bytes = &reader->undecoded;
    if (!reader->encoding_known) {
        if (bytes->length < ENCODING_SAMPLE && !reader->ended)
            return;
        size_t mark_size;
        reader->encoding = encoding_detect(buffer_text(bytes), bytes->length, &mark_size);
        reader->encoding_known = true;
        buffer_drop(bytes, mark_size);
    }
    size_t used = bytes->length;
    if (reader->encoding == ENCODING_UTF8)
        buffer_add(&reader->text, bytes->data, used);
    else
        used = utf8_add_utf16(&reader->text, bytes->data, used, reader->encoding);
    buffer_drop(bytes, used);
}

bool reader_fill(struct reader *reader, struct error *error) {
    buffer_drop(&reader->text, reader->start);
    reader->start = 0;
    const bool direct = reader->encoding_known && reader->encoding == ENCODING_UTF8;
    const ssize_t got =
        read_into(STDIN_FILENO, direct ? &reader->text : &reader->undecoded, READ_SIZE);
    if (got < 0 && errno != EINTR && errno != EAGAIN)
        return fail(error, EX_IOERR, "cannot read the input: %s", strerror(errno));
    /* A batch ends with what one read gave, so a busy pipe is widened, if the kernel lets us. */
    if (got >= BACKLOG_SIZE && fcntl(STDIN_FILENO, F_GETPIPE_SZ) < READ_SIZE)
        fcntl(STDIN_FILENO, F_SETPIPE_SZ, READ_SIZE);
    reader->ended = got == 0;
    if (!direct)
        decode(reader);
    return true;
}

static size_t frame_line(void *state, const char *bytes, size_t length, size_t seen, bool at_end) {
    (void)state;
    (void)at_end;
    const char *newline = memchr(bytes + seen, '\n', length - seen);
    return newline != NULL ? (size_t)(newline - bytes) + 1 : 0;
}

static long count_lines(const char *text, size_t length) {
    long count = 0;
    for (const char *end = text + length; (text = memchr(text, '\n', (size_t)(end - text))) != NULL;
         text++)
        count++;
    return count;
}

/* Takes the next piece, blank or not. */
static bool take(struct reader *reader, struct unit *unit) {
    const size_t available = reader->text.length - reader->start;
    if (available == 0)
        return false;
    const char *text = reader->text.data + reader->start;
    framer *frame = reader->frame != NULL && !reader->skipping ? reader->frame : frame_line;
    size_t length = frame(reader->frame_state, text, available, reader->seen, reader->ended);
    const bool whole = length > 0;
    if (!whole && !reader->ended && !reader->skipping && available <= RECORD_LINE_LIMIT + 1) {
        reader->seen = available;
        return false;
    }
    length = whole ? length : available;
    *unit = (struct unit){
        .text = text, .length = reader->skipping ? 0 : length, .line = reader->lines_before + 1};
    reader->skipping = !whole;
    reader->lines_before += count_lines(text, length);
    reader->start += length;
    reader->seen = 0;
    return true;
}

bool reader_next(struct reader *reader, struct unit *unit) {
    while (take(reader, unit)) {
        /* Files that were joined with cat bring their byte order marks with them. */
        if (unit->length >= 3 && memcmp(unit->text, UTF8_BOM, 3) == 0) {
            unit->text += 3;
            unit->length -= 3;
        }
        while (unit->length > 0 && isspace((unsigned char)unit->text[unit->length - 1]))
            unit->length--;
        unit->too_long = unit->length > RECORD_LINE_LIMIT;
        if (unit->length > 0)
            return true;
    }
    return false;
}
