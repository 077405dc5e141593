#include "secret/name.h"

#include "base/text.h"

#include <strings.h>

enum { SQUASHED_SIZE = 96 };

/* Where a word must stand in a name to mark it. */
enum place {
    ENDS = 1,   /* At its end, or before a qualifier: it is a secret. */
    WITHIN = 2, /* Anywhere, with punctuation left out: it may be one. */
};

static const struct {
    const char *word;
    unsigned places;
} marks[] = {
    {"accesskey", ENDS | WITHIN},
    {"apikey", ENDS | WITHIN},
    {"authorization", ENDS | WITHIN},
    {"cookie", ENDS | WITHIN},
    {"credential", ENDS | WITHIN},
    {"passphrase", ENDS | WITHIN},
    {"passwd", ENDS | WITHIN},
    {"password", ENDS | WITHIN},
    {"privatekey", ENDS | WITHIN},
    {"secret", ENDS | WITHIN},
    {"signature", ENDS | WITHIN},
    {"token", ENDS | WITHIN},
    {"dsn", ENDS},
    {"pwd", ENDS},
    {"-key", ENDS},
    {"_key", ENDS},
    {"-pass", ENDS},
    {"_pass", ENDS},
    {"accountkey", ENDS},
    {"credentials", ENDS},
    {"secretkey", ENDS},
    {"integrationkey", WITHIN},
    {"routingkey", WITHIN},
    {"subscribeurl", WITHIN},
    {"webhookurl", WITHIN},
};

static const char *const qualifiers[] = {"base", "hash", "id", "value"};

/* Whole names, with punctuation left out. A check's uuid lets anyone ping it. */
static const char suspects[] = "auth bearer challenge dsn env headers pass pwd sig variables "
                               "uuid badgeurl pauseurl pingurl resumeurl updateurl";

static bool ends_in(const char *name, size_t length, const char *word) {
    const size_t size = strlen(word);
    return length >= size && strncasecmp(name + length - size, word, size) == 0;
}

/* The length of "SECRET_KEY" in "SECRET_KEY_BASE". */
static size_t unqualified(const char *name, size_t length) {
    for (size_t i = 0; i < COUNT(qualifiers); i++) {
        if (!ends_in(name, length, qualifiers[i]))
            continue;
        const size_t rest = length - strlen(qualifiers[i]);
        if (ends_in(name, rest, "_") || ends_in(name, rest, "-"))
            return rest - 1;
    }
    return length;
}

bool secret_name_ends(const char *name, size_t length) {
    length = unqualified(name, length);
    for (size_t i = 0; i < COUNT(marks); i++) {
        if ((marks[i].places & ENDS) != 0 && ends_in(name, length, marks[i].word))
            return true;
    }
    return false;
}

bool secret_name_is(const char *name) {
    for (size_t length; *name != '\0'; name += length + (name[length] == '\n')) {
        length = strcspn(name, "\n");
        if (secret_name_ends(name, length) || (length == 3 && ends_in(name, length, "key")) ||
            (length == 4 && ends_in(name, length, "pass")))
            return true;
    }
    return false;
}

bool secret_name_may_be(const char *name, size_t length) {
    char squashed[SQUASHED_SIZE];
    text_squash(squashed, sizeof squashed, name, length);
    for (size_t i = 0; i < COUNT(marks); i++) {
        if ((marks[i].places & WITHIN) != 0 && strstr(squashed, marks[i].word) != NULL)
            return true;
    }
    return text_among(squashed, suspects);
}
