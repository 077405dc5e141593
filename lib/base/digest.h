/* BLAKE2b-256, which "b2sum -l 256" also computes, and base64. */
#pragma once

#include "base/buffer.h"

enum { DIGEST_SIZE = 32 };

struct digest {
    unsigned char bytes[DIGEST_SIZE];
};

struct digest_text {
    char text[DIGEST_SIZE * 2 + 1];
};

struct digest digest_of(const void *bytes, size_t length);

/* The digest of two strings, which no other way of dividing the same characters gives. */
struct digest digest_of_pair(const char *first, const char *second);

struct digest_text digest_hex(struct digest digest);

/* The standard alphabet, padded. Decoding also takes white space and missing padding. */
void base64_encode(struct buffer *out, const void *bytes, size_t length);
bool base64_decode(struct buffer *out, const char *text, size_t length);
