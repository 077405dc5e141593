#include "dialect/moment.h"

#include "base/clock.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define DIGITS "0123456789"

/* 1973 to 5138. No time between them can be mistaken for one in a unit 1,000 times as fine. */
#define EARLIEST (INT64_C(100000000) * SECOND)
#define LATEST (1000 * EARLIEST)

enum { LAST_MONTH = 12, LEAST_YEAR = 70 };

static const struct {
    const char *format;
    bool ambiguous; /* Unless the day could not be a month, or is the same. */
    bool year_last; /* After the time and the zone. */
} date_forms[] = {
    {.format = "%Y-%m-%d"},
    {.format = "%Y/%m/%d"},
    {.format = "%Y.%m.%d"},
    {.format = "%d.%m.%Y"},
    {.format = "%m/%d/%Y", .ambiguous = true},
    {.format = "%d/%m/%Y", .ambiguous = true},
    {.format = "%m-%d-%Y", .ambiguous = true},
    {.format = "%d-%m-%Y", .ambiguous = true},
    {.format = "%d %b %Y"},
    {.format = "%d %b, %Y"},
    {.format = "%d-%b-%Y"},
    {.format = "%d/%b/%Y"},
    {.format = "%b %d, %Y"},
    {.format = "%b %d %Y"},
    {.format = "%Y%m%d"},
    {.format = "%b %d", .year_last = true},
};

static const struct {
    const char *name;
    int hours;
} zones[] = {
    {"Z", 0},    {"UTC", 0},   {"UT", 0},    {"GMT", 0},   {"WET", 0},   {"WEST", 1}, {"CET", 1},
    {"CEST", 2}, {"EET", 2},   {"EEST", 3},  {"MSK", 3},   {"SGT", 8},   {"HKT", 8},  {"JST", 9},
    {"KST", 9},  {"EST", -5},  {"EDT", -4},  {"CDT", -5},  {"MST", -7},  {"MDT", -6}, {"PST", -8},
    {"PDT", -7}, {"AEST", 10}, {"AEDT", 11}, {"NZST", 12}, {"NZDT", 13},
};

static const char *skip(const char *at, const char *characters) {
    return at + strspn(at, characters);
}

static bool read_unix(const char *text, int64_t *time) {
    char *end;
    double count = strtod(text, &end) * (double)SECOND;
    for (int finer = 0; finer < 3 && count >= (double)LATEST; finer++)
        count /= 1000;
    if (*end != '\0' || !(count >= (double)EARLIEST && count < (double)LATEST))
        return false;
    *time = (int64_t)count;
    return true;
}

/* These return what follows the part that they read, or NULL if it is wrong. */

static const char *read_clock(const char *at, struct tm *parts) {
    static const char *const formats[] = {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M", "%H%M%S"};
    at = skip(at, " ,:_Tt");
    at += strncasecmp(at, "at ", 3) == 0 ? 3 : 0;
    for (size_t i = 0; i < COUNT(formats); i++) {
        struct tm tried = *parts;
        const char *rest = strptime(at, formats[i], &tried);
        if (rest != NULL) {
            *parts = tried;
            return *rest == '.' || *rest == ',' ? skip(rest + 1, DIGITS) : rest;
        }
    }
    return *at == '\0' ? at : NULL;
}

static const char *read_zone(const char *at, int64_t *offset) {
    at = skip(at, " ");
    size_t length = 0;
    while (isalpha((unsigned char)at[length]))
        length++;
    for (size_t i = 0; i < COUNT(zones) && length > 0; i++) {
        if (strlen(zones[i].name) == length && strncasecmp(zones[i].name, at, length) == 0) {
            *offset = zones[i].hours * HOUR;
            at += length;
            length = 0;
        }
    }
    if (*at != '+' && *at != '-')
        return length == 0 ? at : NULL;
    struct tm zone = {0};
    if (strptime(at, "%z", &zone) == NULL)
        return NULL;
    *offset = zone.tm_gmtoff * SECOND;
    /* Go and JavaScript name the zone as well, after its offset. */
    at = skip(skip(at + 1, DIGITS ":"), " ");
    return isdigit((unsigned char)*at) ? at : at + strlen(at);
}

static bool read_form(const char *text, size_t form, int64_t *time) {
    struct tm parts = {0};
    int64_t offset = 0;
    const char *at = strptime(text, date_forms[form].format, &parts);
    at = at != NULL ? read_clock(at, &parts) : NULL;
    at = at != NULL ? read_zone(at, &offset) : NULL;
    if (at != NULL && date_forms[form].year_last)
        at = strptime(at, " %Y", &parts);
    const int day = parts.tm_mday;
    if (at == NULL || *at != '\0' || parts.tm_year < LEAST_YEAR ||
        (date_forms[form].ambiguous && day <= LAST_MONTH && day != parts.tm_mon + 1))
        return false;
    *time = timegm(&parts) * SECOND - offset;
    return parts.tm_mday == day;
}

static bool read_calendar(const char *text, int64_t *time) {
    struct tm ignored = {0};
    const char *after_weekday = strptime(text, "%a", &ignored);
    if (after_weekday != NULL)
        text = skip(after_weekday, ", ");
    for (size_t form = 0; form < COUNT(date_forms); form++) {
        if (read_form(text, form, time))
            return true;
    }
    return false;
}

/* As Unix time in any unit, 14 digits are centuries from now, or in 1970. */
static bool read_compact(const char *text, int64_t *time) {
    if (strlen(text) != 14 || strspn(text, DIGITS) != 14)
        return false;
    AUTO_FREE char *spelled = xformat("%.4s-%.2s-%.2sT%.2s:%.2s:%.2sZ", text, text + 4, text + 6,
                                      text + 8, text + 10, text + 12);
    return time_parse(spelled, time);
}

bool moment_read(const char *text, int64_t *time) {
    int64_t found;
    if (!(time_parse(text, &found) || read_compact(text, &found) || read_unix(text, &found) ||
          read_calendar(text, &found)) ||
        found < EARLIEST || found >= LATEST)
        return false;
    *time = found;
    return true;
}
