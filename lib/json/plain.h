/* The inner loop of both reading and writing JSON strings. */
#pragma once

#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Finds the first quote, backslash, control character or byte past ASCII; else returns end. */
static inline const char *skip_plain(const char *at, const char *end) {
#ifdef __SSE2__
    for (; end - at >= (long)sizeof(__m128i); at += sizeof(__m128i)) {
        /* The comparison is signed, so a byte past ASCII is less than a space. */
        const __m128i bytes = _mm_loadu_si128((const void *)at);
        const int marks = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')) |
                                            _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')) |
                                            _mm_cmplt_epi8(bytes, _mm_set1_epi8(' ')));
        if (marks != 0)
            return at + __builtin_ctz((unsigned)marks);
    }
#endif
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
