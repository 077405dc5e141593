#include "base/text.h"

#include "base/utf8.h"

#include <ctype.h>
#include <stdio.h>

#define NO_BREAK_SPACE "\xC2\xA0"

bool text_ends(const char *text, const char *suffix) {
    const size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool text_among(const char *text, const char *words) {
    const size_t length = strlen(text);
    while (*words != '\0') {
        const size_t word_length = strcspn(words, " ");
        if (word_length == length && memcmp(words, text, length) == 0)
            return true;
        words += word_length + (words[word_length] != '\0');
    }
    return false;
}

char *text_trim(char *text) {
    while (isspace((unsigned char)*text) || text_starts(text, NO_BREAK_SPACE))
        text += isspace((unsigned char)*text) ? 1 : 2;
    char *end = text + strlen(text);
    for (;;) {
        if (end > text && isspace((unsigned char)end[-1]))
            end--;
        else if (end - text >= 2 && memcmp(end - 2, NO_BREAK_SPACE, 2) == 0)
            end -= 2;
        else
            break;
    }
    *end = '\0';
    return text;
}

/* The joiners U+200C and U+200D are not here: emoji and several scripts are spelled with them. */
static bool is_invisible(uint32_t character) {
    static const uint32_t ranges[][2] = {
        {0x00, 0x1F},     {0x7F, 0x9F},     {0x61C, 0x61C},   {0x200B, 0x200B},   {0x200E, 0x200F},
        {0x2028, 0x202E}, {0x2060, 0x2069}, {0xFEFF, 0xFEFF}, {0xE0000, 0xE007F},
    };
    for (size_t i = 0; i < COUNT(ranges) && character >= ranges[i][0]; i++) {
        if (character <= ranges[i][1])
            return true;
    }
    return false;
}

static void add_visible(struct buffer *out, const char *text, size_t length, bool expand_tabs) {
    for (size_t at = 0; at < length;) {
        uint32_t character;
        const size_t size = utf8_read(text + at, length - at, &character);
        if (size > 0 && !is_invisible(character))
            buffer_add(out, text + at, size);
        else if (character == '\t')
            buffer_add_text(out, expand_tabs ? "  " : "\\t");
        else if (character == '\n')
            buffer_add_text(out, "\\n");
        else if (size <= 1)
            buffer_printf(out, "\\x%02x", character);
        else
            buffer_printf(out, character > 0xFFFF ? "\\U%08x" : "\\u%04x", character);
        at += size > 0 ? size : 1;
    }
}

void text_add_visible(struct buffer *out, const char *text) {
    add_visible(out, text, strlen(text), false);
}

/* How much of a line goes on this row: up to the last space that fits, or one overlong word. */
static size_t row_length(const char *line, size_t length, size_t width) {
    size_t columns = 0, last_space = 0;
    for (size_t at = 0; at < length; at++) {
        if (line[at] == ' ')
            last_space = at;
        columns += (line[at] & 0xC0) != 0x80;
        if (columns > width && last_space > 0)
            return last_space;
    }
    return length;
}

void text_add_wrapped(struct buffer *out, const char *indent, const char *text, size_t width) {
    while (*text != '\0') {
        const size_t whole = strcspn(text, "\n");
        const size_t length = whole - (whole > 0 && text[whole - 1] == '\r');
        size_t at = 0;
        do {
            const size_t row = row_length(text + at, length - at, width);
            buffer_add_text(out, indent);
            add_visible(out, text + at, row, true);
            buffer_add_byte(out, '\n');
            at += row + 1;
        } while (at < length);
        text += whole + (text[whole] != '\0');
    }
}

void text_add_indented(struct buffer *out, const char *indent, const char *text) {
    text_add_wrapped(out, indent, text, SIZE_MAX);
}

static size_t edit_distance(const char *from, const char *to) {
    const size_t length = strlen(to);
    AUTO_FREE size_t *row = xalloc(length + 1, sizeof *row);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; from[i] != '\0'; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t changed = diagonal + (from[i] != to[j - 1]);
            const size_t shifted = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = changed < shifted ? changed : shifted;
        }
    }
    return row[length];
}

void nearest_offer(struct nearest *nearest, const char *candidate) {
    const size_t distance = edit_distance(nearest->word, candidate);
    if (nearest->best == NULL || distance < nearest->distance) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

char *text_replace(const char *text, const char *word, const char *replacement) {
    struct buffer out = {0};
    for (const char *at; (at = strstr(text, word)) != NULL; text = at + strlen(word))
        buffer_printf(&out, "%.*s%s", (int)(at - text), text, replacement);
    buffer_add_text(&out, text);
    return buffer_detach(&out);
}

char *text_lower(char *text) {
    for (char *at = text; *at != '\0'; at++)
        *at = (char)tolower((unsigned char)*at);
    return text;
}

void text_add_line(struct buffer *out, const char *format, ...) {
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_add_visible(out, line);
    buffer_add_byte(out, '\n');
}

void text_squash(char *word, size_t size, const char *text, size_t length) {
    size_t used = 0;
    for (size_t i = 0; i < length && used < size - 1; i++) {
        if (isalnum((unsigned char)text[i]))
            word[used++] = (char)tolower((unsigned char)text[i]);
    }
    word[used] = '\0';
}
