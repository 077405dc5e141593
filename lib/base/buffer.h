/* Growable bytes. {0} is an empty buffer; once it has data, a NUL follows the last byte. */
#pragma once

#include "base/memory.h"

#include <string.h>

struct buffer {
    char *data;
    size_t length;
    size_t capacity;
};

#define AUTO_BUFFER AUTO(buffer_release) struct buffer

void buffer_release(struct buffer *buffer);
void buffer_grow(struct buffer *buffer, size_t extra);

/* Makes room for extra bytes and a NUL, and returns where they go. Follow with buffer_cut. */
static inline char *buffer_room(struct buffer *buffer, size_t extra) {
    if (buffer->data == NULL || buffer->capacity - buffer->length <= extra)
        buffer_grow(buffer, extra);
    return buffer->data + buffer->length;
}

/* Sets the length, which must lie within the room that was made. */
static inline void buffer_cut(struct buffer *buffer, size_t length) {
    buffer->length = length;
    if (buffer->data != NULL)
        buffer->data[length] = '\0';
}

static inline void buffer_add(struct buffer *buffer, const void *bytes, size_t length) {
    char *room = buffer_room(buffer, length);
    if (length > 0)
        memcpy(room, bytes, length);
    buffer_cut(buffer, buffer->length + length);
}

static inline void buffer_add_byte(struct buffer *buffer, char byte) {
    buffer_add(buffer, &byte, 1);
}

static inline void buffer_add_text(struct buffer *buffer, const char *text) {
    buffer_add(buffer, text, strlen(text));
}

/* The contents as a string, never NULL. */
static inline const char *buffer_text(const struct buffer *buffer) {
    return buffer->data != NULL ? buffer->data : "";
}

void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Removes the first length bytes. */
void buffer_drop(struct buffer *buffer, size_t length);

/* Empties the buffer, and gives the memory back if one large input had swollen it. */
void buffer_clear(struct buffer *buffer);

/* Hands the contents to the caller to free, and leaves the buffer empty. */
char *buffer_detach(struct buffer *buffer);
