#include "base/digest.h"

#include <sodium.h>

struct digest digest_of(const void *bytes, size_t length) {
    struct digest digest;
    crypto_generichash(digest.bytes, DIGEST_SIZE, bytes, length, NULL, 0);
    return digest;
}

struct digest digest_of_pair(const char *first, const char *second) {
    struct digest digest;
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, DIGEST_SIZE);
    crypto_generichash_update(&state, (const unsigned char *)first, strlen(first) + 1);
    crypto_generichash_update(&state, (const unsigned char *)second, strlen(second));
    crypto_generichash_final(&state, digest.bytes, DIGEST_SIZE);
    return digest;
}

struct digest_text digest_hex(struct digest digest) {
    struct digest_text hex;
    sodium_bin2hex(hex.text, sizeof hex.text, digest.bytes, DIGEST_SIZE);
    return hex;
}

void base64_encode(struct buffer *out, const void *bytes, size_t length) {
    const size_t size = sodium_base64_encoded_len(length, sodium_base64_VARIANT_ORIGINAL);
    sodium_bin2base64(buffer_room(out, size), size, bytes, length, sodium_base64_VARIANT_ORIGINAL);
    buffer_cut(out, out->length + size - 1);
}

bool base64_decode(struct buffer *out, const char *text, size_t length) {
    size_t size = 0;
    const bool decoded =
        sodium_base642bin((unsigned char *)buffer_room(out, length), length, text, length,
                          " \t\r\n=", &size, NULL, sodium_base64_VARIANT_ORIGINAL_NO_PADDING) == 0;
    buffer_cut(out, out->length + (decoded ? size : 0));
    return decoded;
}
