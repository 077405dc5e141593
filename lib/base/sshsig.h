/*
 * A person's signature on a statement, made and checked by ssh-keygen -Y, so that agents and
 * hardware keys work. The purpose is its namespace: a signature for one cannot pass for another.
 */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

/* A random word in hexadecimal, which makes a statement unlike every other. */
struct nonce {
    char text[33];
};

struct nonce sshsig_nonce(void);

/* key is a private key's file, or the .pub of one that an agent holds. Adds armoured text. */
bool sshsig_sign(const char *key, const char *purpose, const char *statement,
                 struct buffer *signature, struct error *error);

struct signer {
    char *principal; /* As the signers file names the person. */
    char *key;       /* "SHA256:...", as "ssh-keygen -l" prints it. */
    char *roster;    /* The signers file as it was, less its comments. */
};

#define AUTO_SIGNER AUTO(signer_release) struct signer

void signer_release(struct signer *signer);

/*
 * Fills an empty signer with who signed exactly that statement, going by a file in the "allowed
 * signers" format of ssh-keygen(1). Fails with EX_NOPERM, or EX_UNAVAILABLE without ssh-keygen.
 */
bool sshsig_verify(const char *signers, const char *purpose, const char *statement,
                   const char *signature, struct signer *signer, struct error *error);

/* The same, going by a roster, at a time in the past: a key may have been valid only until then. */
bool sshsig_verify_past(const char *roster, int64_t time, const char *purpose,
                        const char *statement, const char *signature, struct signer *signer,
                        struct error *error);

/* The same with no list at all, so that only the key is learned. */
bool sshsig_verify_alone(const char *purpose, const char *statement, const char *signature,
                         struct signer *signer, struct error *error);

/* The same for a signer known only by a public key, given as a line of a .pub file. */
bool sshsig_verify_key(const char *public_key, const char *purpose, const char *statement,
                       const char *signature, struct error *error);
