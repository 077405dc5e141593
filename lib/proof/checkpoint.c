#include "proof/checkpoint.h"

#include <ctype.h>

#define TOKEN_PREFIX "hlcheckpoint1x"
#define LAST_SECOND INT64_C(253402300799) /* Of the year 9999. */

/* What follows the prefix, in hexadecimal. Numbers are big-endian, and the time is in seconds. */
struct wire {
    unsigned char position[8];
    unsigned char at[8];
    struct digest head;
    struct digest index;
    unsigned char key_hint[KEY_HINT_SIZE];
    struct node_signature signature;
};

static void put_number(unsigned char bytes[8], int64_t number) {
    for (int i = 0; i < 8; i++)
        bytes[i] = (unsigned char)((uint64_t)number >> (56 - 8 * i));
}

static uint64_t get_number(const unsigned char bytes[8]) {
    uint64_t number = 0;
    for (int i = 0; i < 8; i++)
        number = number << 8 | bytes[i];
    return number;
}

char *checkpoint_statement(const struct checkpoint *checkpoint) {
    return xformat("hookline checkpoint 1\nat %s\nposition %lld\nhead %s\nindex %s\n",
                   time_format(checkpoint->at).text, (long long)checkpoint->point.position,
                   digest_hex(checkpoint->point.head).text,
                   digest_hex(checkpoint->point.index).text);
}

struct checkpoint checkpoint_sign(const struct chain_point *point, const struct node_key *key) {
    struct checkpoint checkpoint = {.point = *point, .at = clock_now() / SECOND * SECOND};
    AUTO_FREE char *statement = checkpoint_statement(&checkpoint);
    memcpy(checkpoint.key_hint, key->public_half, KEY_HINT_SIZE);
    checkpoint.signature = node_key_sign_bare(key, CHECKPOINT_NAMESPACE, statement);
    return checkpoint;
}

bool checkpoint_names(const struct checkpoint *checkpoint, const struct node_key *key) {
    return memcmp(checkpoint->key_hint, key->public_half, KEY_HINT_SIZE) == 0;
}

bool checkpoint_is_by(const struct checkpoint *checkpoint, const struct node_key *key) {
    AUTO_FREE char *statement = checkpoint_statement(checkpoint);
    return node_key_signed(key, CHECKPOINT_NAMESPACE, statement, &checkpoint->signature);
}

char *checkpoint_token(const struct checkpoint *checkpoint) {
    struct wire wire = {.head = checkpoint->point.head,
                        .index = checkpoint->point.index,
                        .signature = checkpoint->signature};
    char digits[2 * sizeof wire + 1];
    put_number(wire.position, checkpoint->point.position);
    put_number(wire.at, checkpoint->at / SECOND);
    memcpy(wire.key_hint, checkpoint->key_hint, KEY_HINT_SIZE);
    sodium_bin2hex(digits, sizeof digits, (unsigned char *)&wire, sizeof wire);
    return xformat(TOKEN_PREFIX "%s", digits);
}

/* Stops early at a letter that cannot be part of a token. */
static size_t gather_digits(const char **text, char *digits, size_t wanted) {
    size_t count = 0;
    for (; count < wanted && **text != '\0'; ++*text) {
        const unsigned char byte = (unsigned char)**text;
        if (byte == '\\' && ((*text)[1] == 'n' || (*text)[1] == 'r'))
            ++*text; /* A line break in JSON. */
        else if (isxdigit(byte))
            digits[count++] = (char)byte;
        else if (isalpha(byte))
            break;
    }
    return count;
}

enum token_search checkpoint_find(const char **text, struct checkpoint *checkpoint) {
    struct wire wire;
    char digits[2 * sizeof wire];
    const char *start = strcasestr(*text, TOKEN_PREFIX);
    if (start == NULL)
        return TOKEN_NONE;
    *text = start + strlen(TOKEN_PREFIX);
    if (gather_digits(text, digits, sizeof digits) < sizeof digits ||
        sodium_hex2bin((unsigned char *)&wire, sizeof wire, digits, sizeof digits, NULL, NULL,
                       NULL) != 0 ||
        get_number(wire.position) > INT64_MAX || get_number(wire.at) > LAST_SECOND)
        return TOKEN_DAMAGED;
    *checkpoint =
        (struct checkpoint){.point = {(int64_t)get_number(wire.position), wire.head, wire.index},
                            .at = (int64_t)get_number(wire.at) * SECOND,
                            .signature = wire.signature};
    memcpy(checkpoint->key_hint, wire.key_hint, KEY_HINT_SIZE);
    return TOKEN_FOUND;
}
