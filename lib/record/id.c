#include "record/id.h"

#include "base/clock.h"
#include "base/digest.h"

#include <sodium.h>
#include <stdio.h>

/* Crockford's base 32, in lower case: a ULID that is easy to type. */
static const char alphabet[] = "0123456789abcdefghjkmnpqrstvwxyz";

enum { TIME_DIGITS = 10, TAIL_DIGITS = 16, DIGIT_BITS = 5, LAST_DIGIT = 31 };

static void write_tail(struct id *id, const unsigned char digits[TAIL_DIGITS]) {
    for (size_t i = 0; i < TAIL_DIGITS; i++)
        id->text[TIME_DIGITS + i] = alphabet[digits[i] & LAST_DIGIT];
    id->text[TIME_DIGITS + TAIL_DIGITS] = '\0';
}

struct id id_fresh(void) {
    static _Thread_local int64_t last_time = -1;
    static _Thread_local unsigned char tail[TAIL_DIGITS];
    const int64_t now = clock_now();
    if (now > last_time) {
        last_time = now;
        randombytes_buf(tail, sizeof tail);
        tail[0] &= LAST_DIGIT >> 1; /* Leaves room to count up. */
    }
    for (size_t i = TAIL_DIGITS; i > 0 && (++tail[i - 1] & LAST_DIGIT) == 0; i--)
        continue;

    struct id id;
    for (int i = 0; i < TIME_DIGITS; i++)
        id.text[i] = alphabet[last_time >> (DIGIT_BITS * (TIME_DIGITS - 1 - i)) & LAST_DIGIT];
    write_tail(&id, tail);
    return id;
}

struct id id_derive(const char *cause, const char *purpose) {
    struct id id;
    if (strspn(cause, alphabet) >= TIME_DIGITS + TAIL_DIGITS)
        memcpy(id.text, cause, TIME_DIGITS);
    else
        memset(id.text, '0', TIME_DIGITS);
    const struct digest digest = digest_of_pair(cause, purpose);
    write_tail(&id, digest.bytes);
    return id;
}

struct id id_at_place(const char *receipt, size_t place) {
    struct id id;
    if (snprintf(id.text, sizeof id.text, "%s-%05zu", receipt, place) < ID_SIZE)
        return id;
    snprintf(id.text, sizeof id.text, "%.26s-%05zu", id_derive(receipt, "events").text, place);
    return id;
}

struct id id_from(const char *text) {
    struct id id;
    const size_t length = text != NULL ? strnlen(text, sizeof id.text - 1) : 0;
    memcpy(id.text, length > 0 ? text : "", length);
    id.text[length] = '\0';
    return id;
}
