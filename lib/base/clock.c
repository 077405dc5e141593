#include "base/clock.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static bool stopped;
static int64_t stopped_at;

static int64_t read_clock(clockid_t which) {
    struct timespec now;
    clock_gettime(which, &now);
    return now.tv_sec * SECOND + now.tv_nsec / 1000000;
}

bool clock_start(struct error *error) {
    const char *setting = getenv("HOOK_NOW");
    stopped = setting != NULL && *setting != '\0';
    if (stopped && (!time_parse(setting, &stopped_at) || stopped_at < 0))
        return fail(error, EX_CONFIG, "HOOK_NOW: \"%s\" is not a time like 2026-01-31T09:00:00Z",
                    setting);
    return true;
}

void clock_set(int64_t time) {
    stopped = true;
    stopped_at = time;
}

int64_t clock_now(void) {
    return stopped ? stopped_at : read_clock(CLOCK_REALTIME);
}

int64_t clock_elapsed(void) {
    return read_clock(CLOCK_MONOTONIC);
}

struct time_text time_format(int64_t time) {
    /* A stream of records asks for the same second over and over. */
    static _Thread_local struct time_text last;
    static _Thread_local time_t last_second;
    const time_t second = (time_t)(time / SECOND);
    struct tm parts;
    if ((second != last_second || last.text[0] == '\0') && gmtime_r(&second, &parts) != NULL) {
        strftime(last.text, sizeof last.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
        last_second = second;
    }
    return last;
}

/* Reads exactly count digits, in the given range, and then one of the separators, if any. */
static bool read_part(const char **at, int count, int least, int most, const char *separators,
                      int *value) {
    for (*value = 0; count > 0; count--, ++*at) {
        if (!isdigit((unsigned char)**at))
            return false;
        *value = *value * 10 + (**at - '0');
    }
    if (*separators != '\0' && (**at == '\0' || strchr(separators, *(*at)++) == NULL))
        return false;
    return *value >= least && *value <= most;
}

static bool read_offset(const char *at, int64_t *offset) {
    *offset = 0;
    if (*at == 'Z' || *at == 'z')
        return at[1] == '\0';
    const char sign = *at++;
    int hours, minutes;
    if ((sign != '+' && sign != '-') || !read_part(&at, 2, 0, 23, ":", &hours) ||
        !read_part(&at, 2, 0, 59, "", &minutes))
        return false;
    *offset = (sign == '-' ? -1 : 1) * (hours * HOUR + minutes * MINUTE);
    return *at == '\0';
}

bool time_parse(const char *text, int64_t *time) {
    struct tm parts = {0};
    if (!read_part(&text, 4, 1, 9999, "-", &parts.tm_year) ||
        !read_part(&text, 2, 1, 12, "-", &parts.tm_mon) ||
        !read_part(&text, 2, 1, 31, "Tt ", &parts.tm_mday) ||
        !read_part(&text, 2, 0, 23, ":", &parts.tm_hour) ||
        !read_part(&text, 2, 0, 59, ":", &parts.tm_min) ||
        !read_part(&text, 2, 0, 60, "", &parts.tm_sec))
        return false;
    int64_t fraction = 0, offset;
    if (*text == '.') {
        for (int64_t unit = 100; isdigit((unsigned char)*++text); unit /= 10)
            fraction += (*text - '0') * unit;
    }
    if (!read_offset(text, &offset))
        return false;
    parts.tm_year -= 1900;
    parts.tm_mon -= 1;
    const int day = parts.tm_mday, seconds = parts.tm_sec;
    parts.tm_sec = 0; /* A leap second must not look like a day that does not exist. */
    *time = (timegm(&parts) + seconds) * SECOND + fraction - offset;
    return parts.tm_mday == day;
}

static const struct {
    const char *names; /* The first is the one that is printed. */
    int64_t length;
} units[] = {
    {"d day days", DAY},
    {"h hr hrs hour hours", HOUR},
    {"m min mins minute minutes", MINUTE},
    {"s sec secs second seconds", SECOND},
    {"ms msec", 1},
    {"w week weeks", 7 * DAY},
};

static int64_t read_unit(const char **at) {
    char name[16];
    size_t length = 0;
    while (isalpha((unsigned char)**at) && length < sizeof name - 1)
        name[length++] = (char)tolower((unsigned char)*(*at)++);
    name[length] = '\0';
    for (size_t i = 0; i < COUNT(units); i++) {
        if (text_among(name, units[i].names))
            return units[i].length;
    }
    return 0;
}

bool duration_parse(const char *text, int64_t *duration) {
    const bool bare = text[strspn(text, "0123456789.")] == '\0';
    double total = 0;
    do {
        char *end;
        const double count = strtod(text, &end);
        if (!isdigit((unsigned char)*text) || end != text + strspn(text, "0123456789."))
            return false;
        text = end + strspn(end, " ");
        const int64_t unit = bare ? SECOND : read_unit(&text);
        total += count * (double)unit;
        if (unit == 0 || total > (double)(36500 * DAY))
            return false;
        text += strspn(text, " ");
    } while (*text != '\0');
    *duration = (int64_t)total;
    return true;
}

struct time_text duration_format(int64_t duration) {
    struct time_text result;
    size_t unit = 0;
    while (units[unit].length > 1 && duration < units[unit].length)
        unit++;
    const long long whole = duration / units[unit].length;
    const int name_length = (int)strcspn(units[unit].names, " ");
    const long long rest =
        units[unit].length > SECOND ? duration % units[unit].length / units[unit + 1].length : 0;
    if (rest > 0)
        snprintf(result.text, sizeof result.text, "%lld%c %d%c", whole, units[unit].names[0],
                 (int)rest, units[unit + 1].names[0]);
    else
        snprintf(result.text, sizeof result.text, "%lld%.*s", whole, name_length,
                 units[unit].names);
    return result;
}
