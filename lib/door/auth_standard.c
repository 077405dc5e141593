/* Standard Webhooks: "ID.TIMESTAMP.body" under HMAC-SHA256 (v1) or Ed25519 (v1a). */
#include "door/schemes.h"

#include "base/digest.h"
#include "base/text.h"

#include <sodium.h>

#define SHARED_KEY "whsec_"
#define PUBLIC_KEY "whpk_"
#define PRIVATE_KEY "whsk_"

/* Each Ed25519 check hashes the whole body again, and a stranger chooses how many to ask for. */
enum { MOST_PUBLIC_KEY_CHECKS = 4 };

static bool decode_key(struct buffer *key, const char *secret) {
    if (text_starts(secret, PUBLIC_KEY) || text_starts(secret, SHARED_KEY))
        secret = strchr(secret, '_') + 1;
    return base64_decode(key, secret, strlen(secret)) && key->length > 0;
}

bool auth_check_standard_secret(const char *secret, struct error *error) {
    AUTO_BUFFER key = {0};
    if (text_starts(secret, PRIVATE_KEY))
        return fail(error, EX_CONFIG, "the secret is the sender's private key; give its whpk_ key");
    if (!decode_key(&key, secret))
        return fail(error, EX_CONFIG, "the secret is not whsec_ or whpk_ followed by base64");
    return !text_starts(secret, PUBLIC_KEY) || key.length == crypto_sign_PUBLICKEYBYTES ||
           fail(error, EX_CONFIG, "a whpk_ key holds %u bytes", crypto_sign_PUBLICKEYBYTES);
}

static bool verify_shared(const struct list *signatures, const struct buffer *key,
                          const char *preamble, const struct buffer *body) {
    unsigned char expected[HMAC_SIZE];
    auth_hmac(expected, key->data, key->length, preamble, body);
    bool matched = false;
    for (size_t i = 0; i < signatures->count; i++) {
        const char *text = signatures->items[i];
        matched |= text_starts(text, "v1,") && auth_matches_base64(text + strlen("v1,"), expected);
    }
    return matched;
}

static bool verify_public(const struct list *signatures, const struct buffer *key,
                          const char *preamble, const struct buffer *body) {
    AUTO_BUFFER message = {0}; /* In one piece: libsodium's streaming form is another scheme. */
    buffer_add_text(&message, preamble);
    buffer_add(&message, body->data, body->length);
    for (size_t i = 0, checks = 0; i < signatures->count && checks < MOST_PUBLIC_KEY_CHECKS; i++) {
        const char *text = signatures->items[i];
        AUTO_BUFFER signature = {0};
        if (!text_starts(text, "v1a,") ||
            !base64_decode(&signature, text + strlen("v1a,"), strlen(text) - strlen("v1a,")) ||
            signature.length != crypto_sign_BYTES)
            continue;
        checks++;
        if (crypto_sign_verify_detached((const unsigned char *)signature.data,
                                        (const unsigned char *)message.data, message.length,
                                        (const unsigned char *)key->data) == 0)
            return true;
    }
    return false;
}

bool auth_verify_standard(const struct source *source, const struct http_request *request,
                          const char *secret) {
    const char *id = http_header(request, "webhook-id");
    AUTO_BUFFER key = {0};
    if (id == NULL || !decode_key(&key, secret))
        return false;
    AUTO_FREE char *preamble =
        xformat("%s.%s.", id, http_header(request, source->timestamp_header));
    AUTO_LIST signatures = {0};
    list_split(&signatures, http_header(request, source->header), " ");
    return (text_starts(secret, PUBLIC_KEY) ? verify_public : verify_shared)(
        &signatures, &key, preamble, &request->body);
}
