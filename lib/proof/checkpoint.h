/*
 * A point of the chain, signed by the node, to be kept where the ledger's owner cannot reach it.
 * It travels as a token of letters and digits alone, which no chat takes for markup or a link.
 */
#pragma once

#include "ledger/node.h"
#include "ledger/verify.h"

#define CHECKPOINT_NAMESPACE "hookline-checkpoint"

enum { KEY_HINT_SIZE = 8 };

struct checkpoint {
    struct chain_point point;
    int64_t at;
    unsigned char key_hint[KEY_HINT_SIZE]; /* How the public key begins. */
    struct node_signature signature;
};

struct checkpoint checkpoint_sign(const struct chain_point *point, const struct node_key *key);

/* Whether it claims to be by that key; and whether it is. */
bool checkpoint_names(const struct checkpoint *checkpoint, const struct node_key *key);
bool checkpoint_is_by(const struct checkpoint *checkpoint, const struct node_key *key);

/* What is signed, and the token. The caller frees each. */
char *checkpoint_statement(const struct checkpoint *checkpoint);
char *checkpoint_token(const struct checkpoint *checkpoint);

enum token_search { TOKEN_NONE, TOKEN_FOUND, TOKEN_DAMAGED };

/*
 * Reads the next token in any text, and moves *text past it. Whatever a mail or a chat put inside
 * it, such as line breaks, quoting or invisible spaces, is passed over.
 */
enum token_search checkpoint_find(const char **text, struct checkpoint *checkpoint);
