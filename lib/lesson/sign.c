#include "lesson/sign.h"

#include "base/text.h"

#include <ctype.h>

#define CAUSE_WORDS                                                                                \
    "error fatal panic panicked exception denied refused cannot unable undefined segmentation "    \
    "assertion"
#define VERDICT_WORDS "fail failed failure failures failing errors err traceback aborted killed"

static const char *const cause_phrases[] = {"not found", "no such ",   "timed out", "no space left",
                                            "not ok ",   "could not ", "no rule to"};

/* "0 errors", "failed: 0" and "src/error.c" are no failures. */
static bool is_mere_mention(const char *line, const char *word, size_t length) {
    const char *after = word + length;
    if (word > line && strchr("/_-", word[-1]) != NULL)
        return true;
    if (*after == '_' || *after == '/' || (*after == '.' && isalpha((unsigned char)after[1])))
        return true;
    if (word - line >= 2 && text_starts(word - 2, "0 ") &&
        (word - line == 2 || !isalnum((unsigned char)word[-3])))
        return true;
    const char *count = after + strspn(after, ":= ");
    return count[0] == '0' && !isalnum((unsigned char)count[1]);
}

static enum sign sign_of_word(const char *word, size_t length) {
    char lower[64] = {0};
    for (size_t i = 0; i < length && i < sizeof lower - 1; i++)
        lower[i] = (char)tolower((unsigned char)word[i]);
    if (text_among(lower, CAUSE_WORDS) ||
        (isupper((unsigned char)*word) &&
         (text_ends(lower, "error") || text_ends(lower, "exception"))))
        return SIGN_CAUSE;
    return text_among(lower, VERDICT_WORDS) ? SIGN_VERDICT : SIGN_NONE;
}

/* A test that passed, a probe of configure's and a warning may all use a failure's words. */
static bool is_harmless(const char *line) {
    return text_starts(line, "ok ") || strstr(line, " PASSED") != NULL ||
           text_ends(line, "... ok") ||
           (strstr(line, "error:") == NULL &&
            (text_starts(line, "checking ") || strcasestr(line, "warning:") != NULL));
}

enum sign sign_find(const char *line, const char **place) {
    enum sign sign = SIGN_NONE;
    for (size_t i = 0; i < COUNT(cause_phrases); i++) {
        *place = strcasestr(line, cause_phrases[i]);
        if (*place != NULL)
            return SIGN_CAUSE;
    }
    *place = line;
    for (const char *at = line; *at != '\0';) {
        size_t length = 0;
        while (isalpha((unsigned char)at[length]))
            length++;
        const enum sign found = length > 2 ? sign_of_word(at, length) : SIGN_NONE;
        if (found > sign && !is_mere_mention(line, at, length)) {
            sign = found;
            *place = at;
        }
        at += length > 0 ? length : 1;
    }
    return sign;
}

enum sign sign_of(const char *line) {
    const char *place;
    const enum sign sign = is_harmless(line) ? SIGN_NONE : sign_find(line, &place);
    /* make's "*** [target] Error 1" only passes on what a command has said already. */
    return sign == SIGN_CAUSE && strstr(line, "*** [") != NULL ? SIGN_VERDICT : sign;
}
