#include "base/utf8.h"

static bool is_surrogate(uint32_t character) {
    return character >= 0xD800 && character <= 0xDFFF;
}

size_t utf8_read(const char *text, size_t length, uint32_t *character) {
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    const size_t size = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC2 || bytes[0] > 0xF4 || size > length)
        return 0;
    uint32_t value = bytes[0] & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3FU);
    }
    if (value < smallest[size] || value > 0x10FFFF || is_surrogate(value))
        return 0;
    *character = value;
    return size;
}

void utf8_add(struct buffer *out, uint32_t character) {
    static const unsigned char leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
    if (is_surrogate(character) || character > 0x10FFFF)
        character = 0xFFFD;
    const size_t size = character < 0x80 ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
    unsigned char bytes[4];
    for (size_t i = size - 1; i > 0; i--, character >>= 6)
        bytes[i] = (unsigned char)(0x80 | (character & 0x3F));
    bytes[0] = (unsigned char)(leads[size] | character);
    buffer_add(out, bytes, size);
}

bool utf8_valid(const char *text, size_t length) {
    for (size_t at = 0; at < length;) {
        uint64_t word;
        if (length - at >= sizeof word) {
            memcpy(&word, text + at, sizeof word);
            if ((word & 0x8080808080808080U) == 0) {
                at += sizeof word;
                continue;
            }
        }
        uint32_t character;
        const size_t size = utf8_read(text + at, length - at, &character);
        if (size == 0)
            return false;
        at += size;
    }
    return true;
}

void utf8_add_repaired(struct buffer *out, const char *text, size_t length) {
    size_t clean_from = 0;
    for (size_t at = 0; at < length;) {
        uint32_t character;
        const size_t size = utf8_read(text + at, length - at, &character);
        if (size > 0 && character != 0) {
            at += size;
            continue;
        }
        buffer_add(out, text + clean_from, at - clean_from);
        buffer_add_text(out, UTF8_REPLACEMENT);
        clean_from = ++at;
    }
    buffer_add(out, text + clean_from, length - clean_from);
}

size_t utf8_fit(const char *text, size_t length, size_t limit) {
    if (length <= limit)
        return length;
    for (int back = 0; back < 3 && limit > 0 && (text[limit] & 0xC0) == 0x80; back++)
        limit--;
    return limit;
}

enum encoding encoding_detect(const char *bytes, size_t length, size_t *mark_size) {
    *mark_size = length >= 3 && memcmp(bytes, UTF8_BOM, 3) == 0 ? 3 : 0;
    if (length < 2)
        return ENCODING_UTF8;
    if (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0) {
        *mark_size = 2;
        return bytes[0] == '\xFF' ? ENCODING_UTF16_LE : ENCODING_UTF16_BE;
    }
    /* With no mark, two ASCII characters give it away by where their zero bytes fall. */
    if (length >= 4 && bytes[0] != 0 && bytes[1] == 0 && bytes[2] != 0 && bytes[3] == 0)
        return ENCODING_UTF16_LE;
    if (length >= 4 && bytes[0] == 0 && bytes[1] != 0 && bytes[2] == 0 && bytes[3] != 0)
        return ENCODING_UTF16_BE;
    return ENCODING_UTF8;
}

static uint32_t utf16_unit(const char *at, enum encoding encoding) {
    const uint32_t first = (unsigned char)at[0], second = (unsigned char)at[1];
    return encoding == ENCODING_UTF16_LE ? first | second << 8 : first << 8 | second;
}

size_t utf8_add_utf16(struct buffer *out, const char *bytes, size_t length,
                      enum encoding encoding) {
    size_t at = 0;
    while (length - at >= 2) {
        uint32_t character = utf16_unit(bytes + at, encoding);
        if (character >= 0xD800 && character < 0xDC00) {
            if (length - at < 4)
                break;
            const uint32_t low = utf16_unit(bytes + at + 2, encoding);
            if (low >= 0xDC00 && low <= 0xDFFF) {
                character = 0x10000 + ((character - 0xD800) << 10) + (low - 0xDC00);
                at += 2;
            }
        }
        utf8_add(out, character);
        at += 2;
    }
    return at;
}

void utf8_convert(struct buffer *text) {
    size_t mark_size;
    const enum encoding encoding = encoding_detect(buffer_text(text), text->length, &mark_size);
    buffer_drop(text, mark_size);
    if (encoding == ENCODING_UTF8)
        return;
    struct buffer converted = {0};
    utf8_add_utf16(&converted, buffer_text(text), text->length, encoding);
    buffer_release(text);
    *text = converted;
}
