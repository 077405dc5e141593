/* Schemes in which the sender shows the secret itself. */
#include "door/schemes.h"

#include "base/digest.h"
#include "base/url.h"

#include <sodium.h>
#include <strings.h>

/* Digests are compared, so that the time taken tells neither the secret's bytes nor its length. */
static bool is_secret(const char *shown, size_t length, const char *secret) {
    const struct digest theirs = digest_of(shown, length), ours = digest_of(secret, strlen(secret));
    return sodium_memcmp(theirs.bytes, ours.bytes, DIGEST_SIZE) == 0;
}

/* What follows a word such as "Bearer " in the Authorization header; "" after any other word. */
static const char *credentials(const struct http_request *request, const char *word) {
    const char *value = http_header(request, "authorization");
    if (strncasecmp(value, word, strlen(word)) != 0)
        return "";
    value += strlen(word);
    return value + strspn(value, " ");
}

bool auth_verify_bearer(const struct source *source, const struct http_request *request,
                        const char *secret) {
    (void)source;
    const char *token = credentials(request, "Bearer ");
    return is_secret(token, strlen(token), secret);
}

bool auth_verify_basic(const struct source *source, const struct http_request *request,
                       const char *secret) {
    const char *encoded = credentials(request, "Basic ");
    AUTO_BUFFER pair = {0};
    if (!base64_decode(&pair, encoded, strlen(encoded)))
        return false;
    const char *user = config_text(source->section, "user", NULL);
    AUTO_FREE char *expected = user != NULL ? xformat("%s:%s", user, secret) : xstrdup(secret);
    const bool whole_matches = is_secret(pair.data, pair.length, expected);
    const char *colon = memchr(pair.data, ':', pair.length);
    if (user != NULL || colon == NULL)
        return whole_matches;
    return is_secret(colon + 1, pair.length - (size_t)(colon + 1 - pair.data), secret) ||
           whole_matches;
}

bool auth_verify_token(const struct source *source, const struct http_request *request,
                       const char *secret) {
    AUTO_BUFFER token = {0};
    if (source->header != NULL)
        buffer_add_text(&token, http_header(request, source->header));
    else
        url_parameter(&token, request->query, config_text(source->section, "parameter", "token"));
    return is_secret(buffer_text(&token), token.length, secret);
}
