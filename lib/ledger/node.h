/*
 * The node's own Ed25519 key, kept beside its ledger and made on first use. It says "this node saw
 * that", which is less than a person's signature: whoever can read the state folder has it.
 */
#pragma once

#include "base/digest.h"

#include <sodium.h>

#define STATE_NODE_KEY "node.key" /* The seed, in base64. */
#define STATE_NODE_PUB "node.pub" /* As OpenSSH writes a public key. */

struct node_key {
    unsigned char public_half[crypto_sign_PUBLICKEYBYTES];
    unsigned char secret_half[crypto_sign_SECRETKEYBYTES];
};

#define AUTO_NODE_KEY AUTO(node_key_release) struct node_key

void node_key_release(struct node_key *key);

bool node_key_load(struct node_key *key, const char *folder, struct error *error);

/*
 * The signature that "ssh-keygen -Y sign -n PURPOSE" would make, so that stock OpenSSH can verify
 * it. The same text always gets the same one. The caller frees it.
 */
char *node_key_sign(const struct node_key *key, const char *purpose, const char *text);

/* The same signature without its wrapping, and the check of one, which needs only the public half.
 */
struct node_signature {
    unsigned char bytes[crypto_sign_BYTES];
};

struct node_signature node_key_sign_bare(const struct node_key *key, const char *purpose,
                                         const char *text);
bool node_key_signed(const struct node_key *key, const char *purpose, const char *text,
                     const struct node_signature *signature);

/* Reads a public half alone, from a file like node.pub; and makes such a file's line, to be freed.
 */
bool node_public_read(const char *path, struct node_key *key, struct error *error);
char *node_public_line(const unsigned char *public_half);

/* "SHA256:...", as "ssh-keygen -l" prints it. The caller frees it. */
char *node_key_fingerprint(const struct node_key *key);

/* A keyed digest: a signature for where 64 bytes do not fit, which only this node can check. */
struct digest node_key_seal(const struct node_key *key, const char *purpose, const char *text);
