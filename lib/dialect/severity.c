#include "dialect/severity.h"

#include "base/text.h"
#include "dialect/value.h"

#include <strings.h>

enum { WORD_SIZE = 24, MOST_WORDS = 4 };

static const char *const spellings[] = {
    [LEVEL_CRITICAL] = "critical crit fatal disaster emergency emerg panic alert blocker highest "
                       "urgent page p0 p1 sev0 severity0",
    [LEVEL_HIGH] = "high error err major severe important p2 sev1 severity1",
    [LEVEL_MEDIUM] = "warning warn medium med average moderate normal p3 sev2 severity2",
    [LEVEL_LOW] = "low minor notice p4 sev3 severity3",
    [LEVEL_INFO] = "info information informational ok none debug trace verbose lowest trivial "
                   "p5 sev4 sev5 severity4 severity5",
};

/* Looks up the letters and digits among the first length bytes. */
static bool look_up(const char *text, size_t length, enum level *level) {
    char word[WORD_SIZE];
    text_squash(word, sizeof word, text, length);
    for (int candidate = LEVEL_CRITICAL; candidate >= LEVEL_INFO; candidate--) {
        if (text_among(word, spellings[candidate])) {
            *level = (enum level)candidate;
            return true;
        }
    }
    return false;
}

bool severity_read(const char *text, enum level *level) {
    static const char separators[] = " -_:/(),.";
    if (look_up(text, strlen(text), level))
        return true;
    for (int words = 0; words < MOST_WORDS && *text != '\0'; words++) {
        const size_t length = strcspn(text, separators);
        /* "non-critical" is not critical, and does not say what it is instead. */
        if (length <= 3 && strncasecmp(text, "no", 2) == 0)
            return false;
        if (look_up(text, length, level))
            return true;
        text += length + strspn(text + length, separators);
    }
    return false;
}

bool severity_is_key(const char *name) {
    return strcasecmp(name, "severity") == 0 || strcasecmp(name, "level") == 0 ||
           strcasecmp(name, "priority") == 0;
}
