/*
 * The verifiers that the rows of auth.c name. Each runs only once its headers are known to exist.
 */
#pragma once

#include "door/auth.h"

enum { HMAC_SIZE = 32 };

/* In auth_token.c. */
auth_verifier auth_verify_bearer, auth_verify_basic, auth_verify_token;

/* In auth_hmac.c. */
auth_verifier auth_verify_hmac;

/* HMAC-SHA256 of preamble followed by body. */
void auth_hmac(unsigned char result[HMAC_SIZE], const char *key, size_t key_length,
               const char *preamble, const struct buffer *body);

bool auth_matches_base64(const char *text, const unsigned char expected[HMAC_SIZE]);

/* In auth_standard.c. */
auth_verifier auth_verify_standard;
bool auth_check_standard_secret(const char *secret, struct error *error);
