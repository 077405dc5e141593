#include "board/access.h"

#include "ledger/sql.h"
#include "ledger/store.h"

#include <sodium.h>
#include <stdio.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-@"
#define RESEND_WINDOW (10 * SECOND)

enum { NAME_LIMIT = 64 };

static const char *const migrations[] = {
    "CREATE TABLE board_tokens (name TEXT PRIMARY KEY, digest TEXT NOT NULL UNIQUE,"
    "  issued_at INTEGER NOT NULL, issuer TEXT NOT NULL) WITHOUT ROWID;"
    "CREATE TABLE board_sessions (digest TEXT PRIMARY KEY, name TEXT NOT NULL,"
    "  expires_at INTEGER NOT NULL, form TEXT, press TEXT, pressed_at INTEGER) WITHOUT ROWID;",
};

bool access_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"access", migrations, COUNT(migrations)};
    return ledger_require(ledger, &schema, error);
}

static struct access_secret fresh_secret(void) {
    unsigned char bytes[SECRET_BYTES];
    struct access_secret secret;
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2hex(secret.text, sizeof secret.text, bytes, sizeof bytes);
    return secret;
}

/* A secret is too long to guess, so a fast digest keeps it as well as a slow one would. */
static struct digest_text seal(const char *purpose, const char *secret) {
    return digest_hex(digest_of_pair(purpose, secret));
}

static bool check_name(const char *name, struct error *error) {
    const size_t length = strlen(name);
    return (length > 0 && length <= NAME_LIMIT && strspn(name, NAME_CHARACTERS) == length &&
            *name != '@') ||
           fail(error, EX_USAGE,
                "\"%s\" cannot be a name: use up to %d letters, digits and . _ - @", name,
                NAME_LIMIT);
}

static bool end_sessions(struct ledger *ledger, const char *name, struct error *error) {
    return sql_write(ledger, error, "DELETE FROM board_sessions WHERE name = ?", "t", name);
}

static bool record_change(struct ledger *ledger, const char *action, const char *name,
                          const char *actor, struct error *error) {
    json_auto_t *change = record_new("access", id_fresh().text);
    AUTO_FREE char *holder = xformat(BOARD_ACTOR "%s", name);
    field_set_text(change, "action", action);
    field_set_text(change, "holder", holder);
    field_set_text(change, "actor", actor);
    return store_tree(ledger, change, error);
}

bool access_issue(struct ledger *ledger, const char *name, const char *issuer,
                  struct access_secret *token, struct error *error) {
    *token = fresh_secret();
    const struct digest_text digest = seal("token", token->text);
    return check_name(name, error) && end_sessions(ledger, name, error) &&
           sql_write(ledger, error, "REPLACE INTO board_tokens VALUES (?, ?, ?, ?)", "ttit", name,
                     digest.text, clock_now(), issuer) &&
           record_change(ledger, "issued", name, issuer, error);
}

bool access_revoke(struct ledger *ledger, const char *name, const char *revoker,
                   struct error *error) {
    return end_sessions(ledger, name, error) &&
           sql_write(ledger, error, "DELETE FROM board_tokens WHERE name = ?", "t", name) &&
           (sql_changes(ledger) > 0 || fail(error, EX_NOINPUT, "\"%s\" has no token", name)) &&
           record_change(ledger, "revoked", name, revoker, error);
}

bool access_list(struct ledger *ledger, json_t *tokens, struct error *error) {
    AUTO_ROWS rows =
        sql_query(ledger,
                  "SELECT name, issued_at, issuer, (SELECT count(*) FROM board_sessions"
                  "  WHERE name = token.name AND expires_at > ?)"
                  " FROM board_tokens AS token ORDER BY name",
                  "i", clock_now());
    while (rows_next(&rows)) {
        AUTO_FREE char *actor = xformat(BOARD_ACTOR "%s", rows_text(&rows, 0));
        json_t *token = record_new("token", actor);
        field_set_text(token, "at", time_format(rows_integer(&rows, 1)).text);
        field_set_text(token, "name", rows_text(&rows, 0));
        field_set_text(token, "actor", actor);
        field_set_text(token, "issuer", rows_text(&rows, 2));
        field_set_integer(token, "sessions", rows_integer(&rows, 3));
        json_array_append_new(tokens, token);
    }
    return rows_end(&rows, error);
}

static bool read_id(struct rows *rows, struct id *id, struct error *error) {
    *id = id_from(rows_next(rows) ? rows_text(rows, 0) : NULL);
    return rows_end(rows, error);
}

static bool find_holder(struct ledger *ledger, const char *token, struct id *name,
                        struct error *error) {
    const struct digest_text digest = seal("token", token);
    AUTO_ROWS rows =
        sql_query(ledger, "SELECT name FROM board_tokens WHERE digest = ?", "t", digest.text);
    return read_id(&rows, name, error);
}

/* A stranger never takes the turn to write. The second look is for a revocation in between. */
bool access_sign_in(struct ledger *ledger, const char *token, int64_t life, struct visitor *visitor,
                    struct error *error) {
    *visitor = (struct visitor){.session = fresh_secret()};
    const struct digest_text digest = seal("session", visitor->session.text);
    if (!find_holder(ledger, token, &visitor->name, error) ||
        (visitor->name.text[0] != '\0' &&
         !(ledger_begin(ledger, error) && find_holder(ledger, token, &visitor->name, error))))
        return false;
    return visitor->name.text[0] == '\0' ||
           (sql_write(ledger, error, "DELETE FROM board_sessions WHERE expires_at <= ?", "i",
                      clock_now()) &&
            sql_write(ledger, error,
                      "INSERT INTO board_sessions (digest, name, expires_at) VALUES (?, ?, ?)",
                      "tti", digest.text, visitor->name.text, clock_now() + life));
}

bool access_recognise(struct ledger *ledger, const char *session, struct visitor *visitor,
                      struct error *error) {
    const struct digest_text digest = seal("session", session);
    snprintf(visitor->session.text, sizeof visitor->session.text, "%s", session);
    AUTO_ROWS rows =
        sql_query(ledger, "SELECT name FROM board_sessions WHERE digest = ? AND expires_at > ?",
                  "ti", digest.text, clock_now());
    return read_id(&rows, &visitor->name, error);
}

bool access_sign_out(struct ledger *ledger, const struct visitor *visitor, struct error *error) {
    const struct digest_text digest = seal("session", visitor->session.text);
    return sql_write(ledger, error, "DELETE FROM board_sessions WHERE digest = ?", "t",
                     digest.text);
}

struct digest_text access_form_key(const struct visitor *visitor) {
    return seal("form key", visitor->session.text);
}

bool access_recall_form(struct ledger *ledger, const struct visitor *visitor, const char *form,
                        struct id *press, struct error *error) {
    const struct digest_text session = seal("session", visitor->session.text);
    const struct digest_text digest = seal("form", form);
    AUTO_ROWS rows = sql_query(
        ledger, "SELECT press FROM board_sessions WHERE digest = ? AND form = ? AND pressed_at > ?",
        "tti", session.text, digest.text, clock_now() - RESEND_WINDOW);
    return read_id(&rows, press, error);
}

bool access_note_form(struct ledger *ledger, const struct visitor *visitor, const char *form,
                      const char *press, struct error *error) {
    const struct digest_text session = seal("session", visitor->session.text);
    const struct digest_text digest = seal("form", form);
    return sql_write(
        ledger, error,
        "UPDATE board_sessions SET form = ?, press = ?, pressed_at = ? WHERE digest = ?", "ttit",
        digest.text, press, clock_now(), session.text);
}
