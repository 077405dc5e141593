#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { SMALLEST_CAPACITY = 256, KEPT_CAPACITY = 1024 * 1024 };

void buffer_release(struct buffer *buffer) {
    free(buffer->data);
    *buffer = (struct buffer){0};
}

void buffer_grow(struct buffer *buffer, size_t extra) {
    const size_t needed = buffer->length + extra + 1;
    size_t capacity = buffer->capacity > 0 ? buffer->capacity * 2 : SMALLEST_CAPACITY;
    if (capacity < needed)
        capacity = needed;
    buffer->data = xresize(buffer->data, capacity, 1);
    buffer->capacity = capacity;
    buffer->data[buffer->length] = '\0';
}

void buffer_printf(struct buffer *buffer, const char *format, ...) {
    size_t room = 128;
    for (;;) {
        va_list arguments;
        va_start(arguments, format);
        const int length = vsnprintf(buffer_room(buffer, room), room + 1, format, arguments);
        va_end(arguments);
        if (length < 0 || (size_t)length <= room) {
            buffer_cut(buffer, buffer->length + (length < 0 ? 0 : (size_t)length));
            return;
        }
        room = (size_t)length;
    }
}

void buffer_drop(struct buffer *buffer, size_t length) {
    if (length == buffer->length) {
        buffer_clear(buffer);
    } else if (length > 0) {
        memmove(buffer->data, buffer->data + length, buffer->length - length);
        buffer_cut(buffer, buffer->length - length);
    }
}

void buffer_clear(struct buffer *buffer) {
    if (buffer->capacity > KEPT_CAPACITY)
        buffer_release(buffer);
    else
        buffer_cut(buffer, 0);
}

char *buffer_detach(struct buffer *buffer) {
    buffer_room(buffer, 0);
    char *text = buffer->data;
    *buffer = (struct buffer){0};
    return text;
}
