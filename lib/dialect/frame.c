/*
 * Nearly every document is whole and valid, and the scan that finds its end also indexes it. The
 * rest are followed bracket by bracket as their bytes arrive.
 *
 * A line that was cut short looks like the start of a longer document, so the lines after it are at
 * risk. Indented JSON never has an opening bracket in the first column but at its start. Such a
 * line is therefore remembered, and if the document goes wrong, it ends there and the rest is read
 * again. A whole record on a line proves it wrong at once, so that a mark is never kept waiting.
 */
#include "dialect/frame.h"

#include "base/utf8.h"
#include "record/record.h"

#define GAP_CHARACTERS " \t\r\n,\x1E" /* The last opens each text of an RFC 7464 sequence. */

void frame_release(struct frame *frame) {
    scanner_release(&frame->scanner);
}

static bool is_among(char character, const char *characters) {
    return character != '\0' && strchr(characters, character) != NULL;
}

static size_t gap_length(const char *bytes, size_t length) {
    if (length >= 3 && memcmp(bytes, UTF8_BOM, 3) == 0)
        return 3;
    size_t size = 0;
    while (size < length && is_among(bytes[size], GAP_CHARACTERS))
        size++;
    return size;
}

bool frame_is_gap(const char *piece, size_t length) {
    return gap_length(piece, length) == length;
}

static bool expects_value(const struct frame_progress *progress) {
    return progress->last == ':' ||
           (progress->openers[progress->depth - 1] == '[' && is_among(progress->last, "[,"));
}

/* Whether a line that opens with this bracket shows that the document went wrong before it. */
static bool interrupts(const struct frame_progress *progress, char bracket) {
    return progress->broken || (progress->in_string ? bracket == '{' : !expects_value(progress));
}

static void follow_structure(struct frame_progress *progress, char byte) {
    if (byte == '"') {
        progress->in_string = true;
    } else if (byte == '\\') {
        /* Else lines of \" would each open a string that runs to the end, and be read n times. */
        progress->broken = true;
    } else if (byte == '{' || byte == '[') {
        progress->broken = progress->depth == SCAN_DEPTH_LIMIT;
        if (!progress->broken)
            progress->openers[progress->depth++] = byte;
    } else if (byte == '}' || byte == ']') {
        progress->broken = progress->openers[progress->depth - 1] != (byte == '}' ? '{' : '[');
        progress->depth -= !progress->broken;
    }
    if ((unsigned char)byte > ' ')
        progress->last = byte;
}

static void follow(struct frame_progress *progress, char byte) {
    if (progress->broken)
        return;
    if (!progress->in_string) {
        follow_structure(progress, byte);
        return;
    }
    progress->in_string = progress->escaped || byte != '"';
    progress->escaped = !progress->escaped && byte == '\\';
}

/* Whether the document is known to be wrong, now that one of its lines has ended. */
static bool fails_at_line_end(struct frame *frame, const char *bytes) {
    const struct frame_progress *progress = &frame->progress;
    const char *line = bytes + progress->line_start;
    if (progress->broken)
        return progress->line_start == 0 || progress->restart > 0 || is_among(*line, "}]");
    struct record record;
    return progress->line_start > 0 && *line == '{' && progress->last == '}' &&
           record_read(&record, &frame->scanner, line, progress->at - progress->line_start) == NULL;
}

static size_t end_of_broken(const struct frame_progress *progress, size_t otherwise) {
    return progress->restart > 0 ? progress->restart : otherwise;
}

/* JSON lines may be indented as a whole, so the second line need not start in the first column. */
static bool could_restart(const struct frame_progress *progress, char byte) {
    return progress->at > 0 && ((progress->at == progress->line_start && is_among(byte, "{[")) ||
                                (progress->at == progress->second_line && byte == '{'));
}

static size_t follow_document(struct frame *frame, const char *bytes, size_t length, bool at_end) {
    struct frame_progress *progress = &frame->progress;
    while (progress->at < length) {
        const char byte = bytes[progress->at];
        if (could_restart(progress, byte)) {
            progress->restart = end_of_broken(progress, progress->at);
            if (interrupts(progress, byte))
                return progress->restart;
        }
        follow(progress, byte);
        if (progress->at > 0 && progress->at == progress->second_line && is_among(byte, " \t"))
            progress->second_line++;
        progress->at++;
        if (progress->depth == 0) {
            const bool valid = progress->restart == 0 ||
                               frame_scan_text(&frame->scanner, bytes, progress->at) == NULL;
            return valid ? progress->at : progress->restart;
        }
        if (byte == '\n') {
            if (fails_at_line_end(frame, bytes))
                return end_of_broken(progress, progress->at);
            if (progress->line_start == 0)
                progress->second_line = progress->at;
            progress->line_start = progress->at;
        }
    }
    return at_end ? end_of_broken(progress, length) : 0;
}

/* "[INFO] started" is a line of text, and not a list that has gone wrong. */
static bool opens_document(const char *bytes, size_t length) {
    return bytes[0] == '{' ||
           (bytes[0] == '[' && (length == 1 || is_among(bytes[1], "{[]\" \t\r\n")));
}

size_t frame_next(struct frame *frame, const char *bytes, size_t length, size_t seen, bool at_end) {
    frame->scanned = false;
    if (!opens_document(bytes, length)) {
        const size_t gap = gap_length(bytes, length);
        const char *newline = gap == 0 ? memchr(bytes + seen, '\n', length - seen) : NULL;
        return newline != NULL ? (size_t)(newline - bytes) + 1 : gap;
    }
    if (seen == 0) {
        frame->scanned =
            scan_value(&frame->scanner, bytes, length) == SCAN_DONE && !frame->scanner.loose;
        if (frame->scanned)
            return frame->scanner.used;
        frame->progress = (struct frame_progress){0};
    }
    return follow_document(frame, bytes, length, at_end);
}

const char *frame_scan_text(struct scanner *scanner, const char *text, size_t length) {
    if (scan_value(scanner, text, length) == SCAN_DONE && scanner->used == length)
        return NULL;
    return scan_whole(scanner, text, length);
}

const char *frame_scan(struct frame *frame, const char *piece, size_t length) {
    return frame->scanned ? NULL : frame_scan_text(&frame->scanner, piece, length);
}
