/*
 * Schemes that sign the body, or "TIMESTAMP:body", with HMAC-SHA256 keyed by the secret as typed.
 */
#include "door/schemes.h"

#include "base/digest.h"
#include "base/text.h"

#include <sodium.h>

void auth_hmac(unsigned char result[HMAC_SIZE], const char *key, size_t key_length,
               const char *preamble, const struct buffer *body) {
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, (const unsigned char *)key, key_length);
    crypto_auth_hmacsha256_update(&state, (const unsigned char *)preamble, strlen(preamble));
    crypto_auth_hmacsha256_update(&state, (const unsigned char *)buffer_text(body), body->length);
    crypto_auth_hmacsha256_final(&state, result);
}

static bool matches_hex(const char *text, const unsigned char expected[HMAC_SIZE]) {
    unsigned char bytes[HMAC_SIZE];
    size_t size = 0;
    return sodium_hex2bin(bytes, sizeof bytes, text, strlen(text), NULL, &size, NULL) == 0 &&
           size == HMAC_SIZE && sodium_memcmp(bytes, expected, HMAC_SIZE) == 0;
}

bool auth_matches_base64(const char *text, const unsigned char expected[HMAC_SIZE]) {
    AUTO_BUFFER bytes = {0};
    return base64_decode(&bytes, text, strlen(text)) && bytes.length == HMAC_SIZE &&
           sodium_memcmp(bytes.data, expected, HMAC_SIZE) == 0;
}

/* A scheme with no prefix of its own serves any sender, so it takes each of the usual spellings. */
static bool matches(const char *text, const char *prefix, const unsigned char expected[HMAC_SIZE]) {
    if (prefix != NULL)
        return text_starts(text, prefix) && matches_hex(text + strlen(prefix), expected);
    if (text_starts(text, "sha256="))
        text += strlen("sha256=");
    return matches_hex(text, expected) || auth_matches_base64(text, expected);
}

bool auth_verify_hmac(const struct source *source, const struct http_request *request,
                      const char *secret) {
    const struct auth_scheme *scheme = source->scheme;
    AUTO_BUFFER preamble = {0};
    if (source->timestamp_header != NULL)
        buffer_printf(&preamble, "%s%s:", scheme->signed_prefix ? scheme->signed_prefix : "",
                      http_header(request, source->timestamp_header));
    unsigned char expected[HMAC_SIZE];
    auth_hmac(expected, secret, strlen(secret), buffer_text(&preamble), &request->body);

    AUTO_LIST signatures = {0}; /* A sender that is changing its secret signs with each. */
    list_split(&signatures, http_header(request, source->header), ",");
    bool matched = false;
    for (size_t i = 0; i < signatures.count; i++)
        matched |= matches(signatures.items[i], scheme->signature_prefix, expected);
    return matched;
}
