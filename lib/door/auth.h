/* How senders prove who they are. A scheme is a row in auth.c and a word in config/keys_door.c. */
#pragma once

#include "door/source.h"
#include "http/request.h"

/* The keys of a source that only some schemes take. */
#define AUTH_KEYS "secret header parameter timestamp-header user window"

/* Whether the request was made by one who holds the secret. Takes no less time for a near miss. */
typedef bool auth_verifier(const struct source *source, const struct http_request *request,
                           const char *secret);

struct auth_scheme {
    const char *name;
    const char *keys; /* Those of AUTH_KEYS that it takes. */
    const char *header;
    const char *timestamp_header;
    const char *challenge; /* For WWW-Authenticate. */
    auth_verifier *verify; /* NULL lets anyone in. */
    bool signs_body;
    bool (*check_secret)(const char *secret, struct error *error);

    /* For auth_verify_hmac: what goes before the signature, and before the signed timestamp. */
    const char *signature_prefix;
    const char *signed_prefix;
};

const struct auth_scheme *auth_find(const char *name);

/* Checks all that can be checked without the body, or fills in the refusal. */
bool auth_check_head(const struct source *source, const struct http_request *request,
                     struct http_reply *refusal);

/* Checks a whole request, or fills in the refusal. */
bool auth_check(const struct source *source, const struct http_request *request,
                struct http_reply *refusal);
