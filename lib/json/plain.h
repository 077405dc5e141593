/* The inner loop of both reading and writing JSON strings. */
#pragma once

#include <stdint.h>
#include <string.h>

/* Finds the first quote, backslash, control character or byte past ASCII; else returns end. */
static inline const char *skip_plain(const char *at, const char *end) {
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    const uint64_t ones = 0x0101010101010101U;
    for (uint64_t word; end - at >= (long)sizeof word; at += sizeof word) {
        /* A subtraction sets a byte's top bit if it was smaller. Borrows only mark later bytes. */
        memcpy(&word, at, sizeof word);
        const uint64_t quote = word ^ ones * '"', backslash = word ^ ones * '\\';
        const uint64_t marks =
            (word | (word - ones * ' ') | (quote - ones) | (backslash - ones)) & ones * 0x80;
        if (marks != 0)
            return at + __builtin_ctzll(marks) / 8;
    }
#endif
    while (at < end && *at != '"' && *at != '\\' && (signed char)*at >= ' ')
        at++;
    return at;
}
