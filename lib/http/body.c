#include "http/body.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

enum { CHUNK_LINE_LIMIT = 4096 };

static bool refuse_size(struct http_reply *refusal) {
    return http_refuse(refusal, 413, "the body is over the limit of %d MiB", HTTP_BODY_LIMIT >> 20);
}

static bool begin_chunks(struct body_reader *reader, const struct http_request *request,
                         const char *coding, struct http_reply *refusal) {
    if (http_header(request, "content-length") != NULL)
        return http_refuse(refusal, 400, "Content-Length conflicts with Transfer-Encoding");
    if (request->is_version_1_0)
        return http_refuse(refusal, 400, "HTTP/1.0 has no Transfer-Encoding");
    if (strcasecmp(coding, "chunked") != 0)
        return http_refuse(refusal, 501, "the only Transfer-Encoding taken is chunked");
    reader->state = BODY_CHUNK_SIZE;
    return true;
}

bool body_begin(struct body_reader *reader, const struct http_request *request,
                struct http_reply *refusal) {
    *reader = (struct body_reader){.state = BODY_DONE};
    const char *coding = http_header(request, "transfer-encoding");
    const char *length = http_header(request, "content-length");
    if (coding != NULL)
        return begin_chunks(reader, request, coding, refusal);
    if (length == NULL)
        return true;
    if (*length == '\0' || length[strspn(length, "0123456789")] != '\0')
        return http_refuse(refusal, 400, "Content-Length is not a number");
    const unsigned long long size = strtoull(length, NULL, 10); /* Saturates. */
    if (size > HTTP_BODY_LIMIT)
        return refuse_size(refusal);
    *reader = (struct body_reader){.state = size > 0 ? BODY_BYTES : BODY_DONE, .left = size};
    return true;
}

static bool take_chunk_size(struct body_reader *reader, const char *line, size_t so_far,
                            struct http_reply *refusal) {
    const size_t digits = strspn(line, "0123456789abcdefABCDEF");
    const char *extension = line + digits + strspn(line + digits, " \t");
    if (digits == 0 || (line[digits] != '\r' && *extension != ';'))
        return http_refuse(refusal, 400, "a chunk's size is not a hexadecimal number");
    const unsigned long long size = strtoull(line, NULL, 16);
    if (size > HTTP_BODY_LIMIT - so_far)
        return refuse_size(refusal);
    reader->state = size > 0 ? BODY_CHUNK_BYTES : BODY_TRAILER;
    reader->left = size > 0 ? size : HTTP_HEAD_LIMIT;
    return true;
}

/* Whether a line's only control characters are tabs and the CRLF that ends it. */
static bool is_clean_line(const char *line, size_t length) {
    size_t end = 0;
    while (!iscntrl((unsigned char)line[end]) || line[end] == '\t')
        end++;
    return line[end] == '\r' && end + 2 == length;
}

/* length counts the line's ending. Trailers are dropped, so none can pose as a header. */
static bool take_line(struct body_reader *reader, const char *line, size_t length, size_t so_far,
                      struct http_reply *refusal) {
    const bool is_empty = length == strlen("\r\n");
    if (!is_clean_line(line, length) || (reader->state == BODY_CHUNK_END && !is_empty))
        return http_refuse(refusal, 400, "a chunk does not end with CRLF where its size says");
    if (reader->state == BODY_CHUNK_SIZE)
        return take_chunk_size(reader, line, so_far, refusal);
    if (reader->state == BODY_CHUNK_END)
        reader->state = BODY_CHUNK_SIZE;
    else if (is_empty)
        reader->state = BODY_DONE;
    else if (length > reader->left)
        return http_refuse(refusal, 431, "the trailers are over the limit of %d KiB",
                           HTTP_HEAD_LIMIT >> 10);
    else
        reader->left -= length;
    return true;
}

static size_t take_bytes(struct body_reader *reader, const char *bytes, size_t length,
                         struct buffer *body) {
    const size_t taken = length < reader->left ? length : reader->left;
    buffer_add(body, bytes, taken);
    reader->left -= taken;
    if (reader->left == 0)
        reader->state = reader->state == BODY_BYTES ? BODY_DONE : BODY_CHUNK_END;
    return taken;
}

bool body_read(struct body_reader *reader, struct buffer *input, struct buffer *body,
               struct http_reply *refusal) {
    size_t used = 0;
    while (reader->state != BODY_DONE && used < input->length) {
        const char *rest = input->data + used;
        const size_t length = input->length - used;
        if (reader->state == BODY_BYTES || reader->state == BODY_CHUNK_BYTES) {
            used += take_bytes(reader, rest, length, body);
            continue;
        }
        const char *end = memchr(rest, '\n', length);
        const size_t line_length = end != NULL ? (size_t)(end - rest) + 1 : length;
        if (line_length > CHUNK_LINE_LIMIT)
            return http_refuse(refusal, 400, "a line between chunks is over the limit of %d KiB",
                               CHUNK_LINE_LIMIT >> 10);
        if (end == NULL)
            break;
        if (!take_line(reader, rest, line_length, body->length, refusal))
            return false;
        used += line_length;
    }
    buffer_drop(input, used);
    return true;
}
