/* The formats are OpenSSH's: RFC 8709 for the key, and its PROTOCOL.sshsig for signatures. */
#include "ledger/node.h"

#include "base/file.h"
#include "ledger/state.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define KEY_TYPE "ssh-ed25519"

enum { KEY_FILE_LIMIT = 4096, ARMOUR_WIDTH = 70, SIGNATURE_VERSION = 1 };

void node_key_release(struct node_key *key) {
    sodium_memzero(key, sizeof *key);
}

static void add_number(struct buffer *out, size_t number) {
    const uint32_t wire = htonl((uint32_t)number);
    buffer_add(out, &wire, sizeof wire);
}

static void add_bytes(struct buffer *out, const void *bytes, size_t length) {
    add_number(out, length);
    buffer_add(out, bytes, length);
}

static void add_string(struct buffer *out, const char *text) {
    add_bytes(out, text, strlen(text));
}

/* A public key and a signature have the same shape: the type, then the bytes. */
static struct buffer typed_blob(const unsigned char *bytes, size_t length) {
    struct buffer blob = {0};
    add_string(&blob, KEY_TYPE);
    add_bytes(&blob, bytes, length);
    return blob;
}

/* The file appears whole or not at all, and of several makers the first wins. */
static bool publish(const char *folder, const char *name, const struct buffer *contents,
                    struct error *error) {
    AUTO_FREE char *draft_name = xformat("%s.%08x", name, randombytes_random());
    AUTO_FREE char *draft = path_from(folder, draft_name);
    AUTO_FREE char *path = path_from(folder, name);
    AUTO_CLOSE int file = state_open(folder, draft_name, O_WRONLY, error);
    if (file < 0)
        return false;
    const bool made = (write_fully(file, contents->data, contents->length) && fsync(file) == 0 &&
                       (link(draft, path) == 0 || errno == EEXIST)) ||
                      fail(error, EX_CANTCREAT, "%s: %s", path, strerror(errno));
    unlink(draft);
    return made;
}

static bool is_missing(const char *folder, const char *name) {
    AUTO_FREE char *path = path_from(folder, name);
    return access(path, F_OK) != 0 && errno == ENOENT;
}

static bool make_secret_half(const char *folder, struct error *error) {
    unsigned char seed[crypto_sign_SEEDBYTES];
    AUTO_BUFFER text = {0};
    AUTO_FREE char *stale = path_from(folder, STATE_NODE_PUB);
    randombytes_buf(seed, sizeof seed);
    base64_encode(&text, seed, sizeof seed);
    buffer_add_byte(&text, '\n');
    unlink(stale);
    const bool made = publish(folder, STATE_NODE_KEY, &text, error);
    sodium_memzero(seed, sizeof seed);
    sodium_memzero(text.data, text.length);
    return made;
}

char *node_public_line(const unsigned char *public_half) {
    AUTO_BUFFER blob = typed_blob(public_half, crypto_sign_PUBLICKEYBYTES);
    struct buffer line = {0};
    buffer_add_text(&line, KEY_TYPE " ");
    base64_encode(&line, blob.data, blob.length);
    buffer_add_text(&line, " hookline\n");
    return buffer_detach(&line);
}

bool node_public_read(const char *path, struct node_key *key, struct error *error) {
    static const unsigned char none[crypto_sign_PUBLICKEYBYTES];
    AUTO_BUFFER shape = typed_blob(none, sizeof none);
    AUTO_BUFFER text = {0};
    AUTO_BUFFER blob = {0};
    if (!file_read_text(path, KEY_FILE_LIMIT, &text, error))
        return false;
    const char *type = strstr(text.data, KEY_TYPE " ");
    const char *encoded = type != NULL ? type + strlen(KEY_TYPE " ") : "";
    const size_t preamble = shape.length - sizeof none;
    if (!base64_decode(&blob, encoded, strcspn(encoded, " \t\r\n")) ||
        blob.length != shape.length || memcmp(blob.data, shape.data, preamble) != 0)
        return fail(error, EX_DATAERR, "%s is not a public key such as " STATE_NODE_PUB, path);
    *key = (struct node_key){0};
    memcpy(key->public_half, blob.data + preamble, sizeof none);
    return true;
}

static bool make_public_half(const struct node_key *key, const char *folder, struct error *error) {
    AUTO_FREE char *text = node_public_line(key->public_half);
    AUTO_BUFFER line = {0};
    buffer_add_text(&line, text);
    return publish(folder, STATE_NODE_PUB, &line, error);
}

static bool read_secret_half(struct node_key *key, const char *folder, struct error *error) {
    AUTO_FREE char *path = path_from(folder, STATE_NODE_KEY);
    AUTO_BUFFER text = {0};
    AUTO_BUFFER seed = {0};
    if (!file_read_text(path, KEY_FILE_LIMIT, &text, error))
        return false;
    const bool sound = base64_decode(&seed, buffer_text(&text), text.length) &&
                       seed.length == crypto_sign_SEEDBYTES;
    if (!sound)
        return fail(error, EX_CONFIG, "%s is damaged; restore it, or remove it to get a new key",
                    path);
    crypto_sign_seed_keypair(key->public_half, key->secret_half, (unsigned char *)seed.data);
    sodium_memzero(text.data, text.length);
    sodium_memzero(seed.data, seed.length);
    return true;
}

bool node_key_load(struct node_key *key, const char *folder, struct error *error) {
    return (!is_missing(folder, STATE_NODE_KEY) || make_secret_half(folder, error)) &&
           read_secret_half(key, folder, error) &&
           (!is_missing(folder, STATE_NODE_PUB) || make_public_half(key, folder, error));
}

static void add_scope(struct buffer *out, const char *purpose) {
    add_string(out, purpose);
    add_string(out, ""); /* Reserved. */
    add_string(out, "sha512");
}

static char *armour(const struct buffer *bytes) {
    AUTO_BUFFER encoded = {0};
    AUTO_BUFFER text = {0};
    base64_encode(&encoded, bytes->data, bytes->length);
    buffer_add_text(&text, "-----BEGIN SSH SIGNATURE-----\n");
    for (size_t at = 0; at < encoded.length; at += ARMOUR_WIDTH)
        buffer_printf(&text, "%.*s\n", ARMOUR_WIDTH, encoded.data + at);
    buffer_add_text(&text, "-----END SSH SIGNATURE-----\n");
    return buffer_detach(&text);
}

static struct buffer covered_bytes(const char *purpose, const char *text) {
    unsigned char hash[crypto_hash_sha512_BYTES];
    struct buffer covered = {0};
    crypto_hash_sha512(hash, (const unsigned char *)text, strlen(text));
    buffer_add_text(&covered, "SSHSIG");
    add_scope(&covered, purpose);
    add_bytes(&covered, hash, sizeof hash);
    return covered;
}

struct node_signature node_key_sign_bare(const struct node_key *key, const char *purpose,
                                         const char *text) {
    struct node_signature signature;
    AUTO_BUFFER covered = covered_bytes(purpose, text);
    crypto_sign_detached(signature.bytes, NULL, (unsigned char *)covered.data, covered.length,
                         key->secret_half);
    return signature;
}

bool node_key_signed(const struct node_key *key, const char *purpose, const char *text,
                     const struct node_signature *signature) {
    AUTO_BUFFER covered = covered_bytes(purpose, text);
    return crypto_sign_verify_detached(signature->bytes, (unsigned char *)covered.data,
                                       covered.length, key->public_half) == 0;
}

char *node_key_sign(const struct node_key *key, const char *purpose, const char *text) {
    const struct node_signature signature = node_key_sign_bare(key, purpose, text);
    AUTO_BUFFER key_blob = typed_blob(key->public_half, sizeof key->public_half);
    AUTO_BUFFER signature_blob = typed_blob(signature.bytes, sizeof signature.bytes);
    AUTO_BUFFER whole = {0};
    buffer_add_text(&whole, "SSHSIG");
    add_number(&whole, SIGNATURE_VERSION);
    add_bytes(&whole, key_blob.data, key_blob.length);
    add_scope(&whole, purpose);
    add_bytes(&whole, signature_blob.data, signature_blob.length);
    return armour(&whole);
}

char *node_key_fingerprint(const struct node_key *key) {
    unsigned char hash[crypto_hash_sha256_BYTES];
    AUTO_BUFFER blob = typed_blob(key->public_half, sizeof key->public_half);
    AUTO_BUFFER encoded = {0};
    crypto_hash_sha256(hash, (unsigned char *)blob.data, blob.length);
    base64_encode(&encoded, hash, sizeof hash);
    return xformat("SHA256:%.*s", (int)strcspn(encoded.data, "="), encoded.data);
}

struct digest node_key_seal(const struct node_key *key, const char *purpose, const char *text) {
    const struct digest covered = digest_of_pair(purpose, text);
    struct digest seal;
    crypto_generichash(seal.bytes, sizeof seal.bytes, covered.bytes, sizeof covered.bytes,
                       key->secret_half, sizeof key->secret_half);
    return seal;
}
