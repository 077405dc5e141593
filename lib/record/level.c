#include "record/level.h"

#include "base/text.h"

static const char *const names[] = {
    [LEVEL_INFO] = "info", [LEVEL_LOW] = "low",           [LEVEL_MEDIUM] = "medium",
    [LEVEL_HIGH] = "high", [LEVEL_CRITICAL] = "critical",
};

const char *level_name(enum level level) {
    return names[level];
}

enum level level_from_name(const char *name, enum level absent) {
    for (enum level level = LEVEL_INFO; level <= LEVEL_CRITICAL; level++) {
        if (text_is(names[level], name))
            return level;
    }
    return absent;
}
