#include "press/offer.h"

#include "ledger/sql.h"
#include "json/field.h"

#include <stdio.h>

#define HEX_DIGITS "0123456789abcdef"
#define AFTERLIFE (30 * DAY) /* For so long, a late press is told that it is late. */
#define OLD_OFFERS "(SELECT name FROM offers WHERE expires_at < ?1 ORDER BY expires_at LIMIT 8)"

static const char *const migrations[] = {
    "CREATE TABLE offers (name TEXT PRIMARY KEY, expires_at INTEGER NOT NULL, terms TEXT NOT NULL);"
    "CREATE INDEX offers_by_expiry ON offers (expires_at);"
    "CREATE TABLE offer_uses (offer TEXT NOT NULL, action TEXT NOT NULL, actor TEXT NOT NULL,"
    "  delivery TEXT, at INTEGER NOT NULL, refusal TEXT NOT NULL);"
    "CREATE INDEX offer_uses_by_offer ON offer_uses (offer, action);"
    "CREATE TABLE presses_taken (press TEXT PRIMARY KEY) WITHOUT ROWID;",
};

void offer_release(struct offer *offer) {
    json_decref(offer->terms);
    *offer = (struct offer){0};
}

bool offers_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"press", migrations, COUNT(migrations)};
    return ledger_require(ledger, &schema, error);
}

/* More than one card adds, so the tables shrink; not all at once, so the turn stays short. */
static bool forget_old_offers(struct ledger *ledger, struct error *error) {
    const int64_t before = clock_now() - AFTERLIFE;
    return sql_write(
               ledger, error,
               "DELETE FROM offer_uses WHERE (offer = '' AND at < ?1) OR offer IN " OLD_OFFERS, "i",
               before) &&
           sql_write(ledger, error, "DELETE FROM offers WHERE name IN " OLD_OFFERS, "i", before);
}

bool offer_make(struct ledger *ledger, struct offer *offer, int64_t life, struct error *error) {
    AUTO_FREE char *terms = tree_text(offer->terms);
    snprintf(offer->name, sizeof offer->name, "%.*s", OFFER_DIGITS,
             digest_hex(digest_of(terms, strlen(terms))).text);
    if (!ledger_begin(ledger, error))
        return false;
    AUTO_ROWS rows =
        sql_query(ledger, "SELECT expires_at FROM offers WHERE name = ?", "t", offer->name);
    offer->expires_at = rows_next(&rows) ? rows_integer(&rows, 0) : 0;
    if (!rows_end(&rows, error))
        return false;
    if (offer->expires_at > clock_now())
        return true;
    offer->expires_at = clock_now() + life;
    return sql_write(ledger, error, "REPLACE INTO offers VALUES (?, ?, ?)", "tit", offer->name,
                     offer->expires_at, terms) &&
           forget_old_offers(ledger, error);
}

struct token offer_token(const struct offer *offer, const struct action *action,
                         const struct node_key *key) {
    AUTO_BUFFER covered = {0};
    buffer_printf(&covered, "%s %s %lld ", offer->name, action->name, (long long)offer->expires_at);
    tree_write(&covered, offer->terms);
    struct token token;
    snprintf(token.text, sizeof token.text, "%s%c%.*s", offer->name, action->letter, SEAL_DIGITS,
             digest_hex(node_key_seal(key, "button", covered.data)).text);
    return token;
}

bool token_is_well_formed(const char *text) {
    return strlen(text) == TOKEN_LENGTH && strspn(text, HEX_DIGITS) >= OFFER_DIGITS &&
           action_of_letter(text[OFFER_DIGITS]) != NULL &&
           strspn(text + OFFER_DIGITS + 1, HEX_DIGITS) == SEAL_DIGITS;
}

static bool load_offer(struct ledger *ledger, struct offer *offer, struct error *error) {
    AUTO_ROWS rows =
        sql_query(ledger, "SELECT expires_at, terms FROM offers WHERE name = ?", "t", offer->name);
    if (rows_next(&rows)) {
        offer->expires_at = rows_integer(&rows, 0);
        offer->terms = tree_parse(rows_text(&rows, 1));
    }
    return rows_end(&rows, error);
}

bool offer_find(struct ledger *ledger, const char *token, struct offer *offer,
                const struct action **action, struct error *error) {
    AUTO_NODE_KEY key = {0};
    *action = NULL;
    if (!token_is_well_formed(token))
        return true;
    memcpy(offer->name, token, OFFER_DIGITS);
    if (!load_offer(ledger, offer, error))
        return false;
    if (offer->terms == NULL)
        return true;
    if (!node_key_load(&key, ledger_folder(ledger), error))
        return false;
    const struct action *named = action_of_letter(token[OFFER_DIGITS]);
    if (sodium_memcmp(offer_token(offer, named, &key).text, token, TOKEN_LENGTH) == 0)
        *action = named;
    else
        offer_release(offer);
    return true;
}
