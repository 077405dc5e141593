#include "probe/figure.h"

#include "base/clock.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <time.h>

#define DIGITS "0123456789"

enum { EPOCH_DIGITS = 10, FURTHEST_START = 400 };

bool figure_amount(const char *text, double *amount) {
    static const char prefixes[] = "KMGTP";
    const size_t length = strspn(text, DIGITS ".");
    if (!isdigit((unsigned char)*text))
        return false;
    *amount = strtod(text, NULL);
    const char *unit = text + length + (text[length] == ' ');
    const char *prefix = *unit != '\0' ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    for (const char *at = prefixes; prefix != NULL && at <= prefix; at++)
        *amount *= 1024;
    unit += prefix != NULL;
    return *unit == '\0' || text_among(unit, prefix != NULL ? "i iB B" : "% B");
}

static const struct form {
    const char *format;
    bool only_first; /* Elsewhere in a line it is more likely a duration. */
} forms[] = {
    {"%Y-%m-%dT%H:%M:%S", false}, {"%Y-%m-%d %H:%M:%S", false},
    {"%Y/%m/%d %H:%M:%S", false}, {"%d/%b/%Y:%H:%M:%S", false},
    {"%d %b %Y %H:%M:%S", false}, {"%b %d %H:%M:%S", false},
    {"%Y-%m-%d %H:%M", false},    {"%b %d %H:%M", false},
    {"%H:%M:%S", true},           {"%H:%M", true},
};

/* Whether what follows a time names its zone; if so, how far ahead of UTC that is. */
static bool read_zone(const char *rest, int64_t *ahead) {
    struct tm zone = {0};
    if (*rest == '.' || *rest == ',')
        rest += 1 + strspn(rest + 1, DIGITS);
    rest += *rest == ' ' && (rest[1] == '+' || rest[1] == '-');
    const bool named =
        (*rest == 'Z' || *rest == '+' || *rest == '-') && strptime(rest, "%z", &zone);
    *ahead = zone.tm_gmtoff * SECOND;
    return named;
}

static bool read_form(const char *at, const char *format, int64_t now, int64_t *time) {
    const time_t seconds = now / SECOND;
    struct tm parts;
    int64_t ahead;
    localtime_r(&seconds, &parts);
    parts.tm_sec = 0;
    const char *rest = strptime(at, format, &parts);
    if (rest == NULL)
        return false;
    struct tm local = parts;
    local.tm_isdst = -1;
    const int64_t as_utc = timegm(&parts) * SECOND, as_local = mktime(&local) * SECOND;
    *time = read_zone(rest, &ahead)                       ? as_utc - ahead
            : llabs(as_utc - now) < llabs(as_local - now) ? as_utc
                                                          : as_local;
    return true;
}

bool figure_time(const char *line, int64_t now, int64_t *time) {
    const char *first = line + strspn(line, "[");
    for (const char *at = line; *at != '\0' && at < line + FURTHEST_START; at++) {
        if (!isalnum((unsigned char)*at) || (at > line && isalnum((unsigned char)at[-1])))
            continue;
        for (size_t i = 0; i < COUNT(forms); i++) {
            if ((at == first || !forms[i].only_first) && read_form(at, forms[i].format, now, time))
                return true;
        }
        const size_t digits = strspn(at, DIGITS);
        if (digits != EPOCH_DIGITS && digits != EPOCH_DIGITS + 3)
            continue;
        *time = strtoll(at, NULL, 10) * (digits == EPOCH_DIGITS ? SECOND : 1);
        if (llabs(*time - now) < 365 * DAY)
            return true;
    }
    return false;
}
