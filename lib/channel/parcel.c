/* What becomes of a parcel. An error goes to the ledger, and a server may well repeat what it was
 * sent.
 */
#include "channel/type.h"

#include "base/utf8.h"

#define DEFAULT_TIMEOUT (10 * SECOND)

enum { SAID_LIMIT = 200, SHORTEST_SECRET = 4, SHORTEST_PIECE = 8 };

const struct meaning *meaning_find(const struct meaning *table, const char *code) {
    for (; table != NULL && table->codes != NULL; table++) {
        if (text_among(code, table->codes))
            return table;
    }
    return NULL;
}

/* Of an address, the pieces that could be its credential: the last, and any that is no word. */
static void add_pieces(struct list *hidden, const char *secret) {
    AUTO_LIST pieces = {0};
    list_split(&pieces, secret, "/?&=:@ ");
    for (size_t i = 0; i < pieces.count; i++) {
        const char *piece = pieces.items[i];
        const bool is_word = piece[strspn(piece, "abcdefghijklmnopqrstuvwxyz_.")] == '\0';
        if (strlen(piece) >=
            (is_word && i + 1 < pieces.count ? 2 * SHORTEST_PIECE : SHORTEST_SECRET))
            list_add(hidden, piece);
    }
}

static bool gives_away(const char *word, const struct list *hidden) {
    for (size_t i = 0; i < hidden->count; i++) {
        if (strstr(word, hidden->items[i]) != NULL)
            return true;
    }
    return strstr(word, "://") != NULL;
}

static void add_cleaned(struct buffer *out, const char *said, const struct list *secrets) {
    AUTO_LIST hidden = {0};
    AUTO_LIST words = {0};
    for (size_t i = 0; i < secrets->count; i++)
        add_pieces(&hidden, secrets->items[i]);
    list_split(&words, said, " \t\r\n");
    for (size_t i = 0; i < words.count && out->length < SAID_LIMIT; i++) {
        buffer_add_text(out, i > 0 ? " " : "");
        text_add_visible(out, gives_away(words.items[i], &hidden) ? MASK : words.items[i]);
    }
    buffer_cut(out, utf8_fit(buffer_text(out), out->length, SAID_LIMIT));
}

void parcel_fail(struct parcel *parcel, const struct meaning *meaning, const char *said) {
    struct sending *sending = parcel->sending;
    AUTO_BUFFER cleaned = {0};
    add_cleaned(&cleaned, said, &parcel->secrets);
    const int status = meaning->outcome == SEND_REFUSED ? EX_UNAVAILABLE : EX_TEMPFAIL;
    if (meaning->cause != NULL && cleaned.length > 0)
        error_set(&sending->error, status, "%s (%s)", meaning->cause, cleaned.data);
    else
        error_set(&sending->error, status, "%s",
                  meaning->cause != NULL ? meaning->cause : buffer_text(&cleaned));
    sending->outcome = meaning->outcome;
    parcel->form_refused = meaning->of_form;
    if (sending->retry_after == 0)
        sending->retry_after = meaning->wait;
}

void parcel_misconfigured(struct parcel *parcel, const char *key, const char *fault) {
    struct sending *sending = parcel->sending;
    key = config_channel_key(sending->channel, key);
    error_set(&sending->error, EX_CONFIG, "%s: %s", key, fault);
    config_blame(sending->channel, key, &sending->error);
    sending->outcome = SEND_CHANNEL_FAILED;
}

int64_t parcel_timeout(const struct parcel *parcel) {
    return config_duration(parcel->sending->channel, "timeout", DEFAULT_TIMEOUT);
}

void parcel_wait(struct parcel *parcel, double seconds) {
    const double milliseconds = seconds * SECOND + 0.999; /* Never round a wait down. */
    const int64_t wait = seconds <= 0 ? 0 : milliseconds < HOUR ? (int64_t)milliseconds : HOUR;
    if (wait > parcel->sending->retry_after)
        parcel->sending->retry_after = wait;
}

const char *parcel_secret(struct parcel *parcel, const char *key, const char *absent) {
    struct sending *sending = parcel->sending;
    const size_t first = parcel->secrets.count;
    if (!config_secrets(sending->channel, config_channel_key(sending->channel, key),
                        &parcel->secrets, &sending->error)) {
        sending->outcome = SEND_CHANNEL_FAILED;
        return NULL;
    }
    if (parcel->secrets.count == first)
        return absent;
    const char *secret = text_trim(parcel->secrets.items[first]);
    if (strpbrk(secret, "\r\n") == NULL)
        return secret;
    parcel_misconfigured(parcel, key, "it must be a single line");
    return NULL;
}
