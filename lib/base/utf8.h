/* UTF-8, and the encodings that editors and Windows tools save in its place. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

#define UTF8_REPLACEMENT "\xEF\xBF\xBD"
#define UTF8_BOM "\xEF\xBB\xBF"

/* Reads one character from length > 0 bytes. Returns its size, or 0 if it is not well formed. */
size_t utf8_read(const char *text, size_t length, uint32_t *character);

void utf8_add(struct buffer *out, uint32_t character);
bool utf8_valid(const char *text, size_t length);

/* Adds text with U+FFFD in place of each NUL and each byte that is not UTF-8. */
void utf8_add_repaired(struct buffer *out, const char *text, size_t length);

/* The greatest length, up to limit, that does not end inside a character. */
size_t utf8_fit(const char *text, size_t length, size_t limit);

enum encoding { ENCODING_UTF8, ENCODING_UTF16_LE, ENCODING_UTF16_BE };

/* Tells the encoding from the first bytes, and the size of the byte order mark, if any. */
enum encoding encoding_detect(const char *bytes, size_t length, size_t *mark_size);

/* Adds UTF-16 as UTF-8. Returns the bytes used: half a character at the end is left over. */
size_t utf8_add_utf16(struct buffer *out, const char *bytes, size_t length, enum encoding encoding);

/* Turns a whole text into UTF-8 with no byte order mark, in place. */
void utf8_convert(struct buffer *text);
