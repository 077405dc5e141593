#include "config/window.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>

enum { DAYS = 7, EVERY_DAY = (1 << DAYS) - 1, MINUTES_A_DAY = 24 * 60, LONGEST_ZONE = 64 };

static int day_number(const char *name, size_t length) {
    static const char *const days[] = {"sunday",   "monday", "tuesday", "wednesday",
                                       "thursday", "friday", "saturday"};
    for (int day = 0; day < DAYS && length >= 3; day++) {
        if (strncasecmp(name, days[day], length) == 0)
            return day;
    }
    return -1;
}

static bool read_days(struct window *window, const struct config_section *section,
                      struct error *error) {
    AUTO_LIST items = {0};
    config_list(section, "days", &items);
    window->days = items.count == 0 ? EVERY_DAY : 0;
    for (size_t i = 0; i < items.count; i++) {
        const char *item = items.items[i], *dash = strpbrk(item, "-:");
        const int first = day_number(item, strcspn(item, "-:"));
        const int last = dash != NULL ? day_number(dash + 1, strlen(dash + 1)) : first;
        if (first < 0 || last < 0) {
            error_set(error, EX_CONFIG, "days: \"%s\" is not a day or a range like mon-fri", item);
            return config_blame(section, "days", error);
        }
        for (int step = 0; step <= (last - first + DAYS) % DAYS; step++)
            window->days |= 1U << (first + step) % DAYS;
    }
    return true;
}

static bool read_time(const struct config_section *section, const char *key, int *minutes,
                      struct error *error) {
    const char *text = config_text(section, key, "00:00");
    char *end;
    const long hour = strtol(text, &end, 10);
    const bool shaped = isdigit((unsigned char)*text) && *end == ':' && strlen(end) == 3 &&
                        strspn(end + 1, "0123456789") == 2;
    const long minute = shaped ? strtol(end + 1, NULL, 10) : 0;
    if (!shaped || hour > 24 || minute > 59 || hour * 60 + minute > MINUTES_A_DAY) {
        error_set(error, EX_CONFIG, "%s: \"%s\" is not a time of day like 22:30", key, text);
        return config_blame(section, key, error);
    }
    *minutes = (int)(hour * 60 + minute);
    return true;
}

/* The C library takes any name that it does not know for UTC, and says nothing. */
static bool zone_exists(const char *zone) {
    AUTO_FREE char *path =
        path_from(getenv("TZDIR") != NULL ? getenv("TZDIR") : "/usr/share/zoneinfo", zone);
    struct stat status;
    return text_is(zone, "UTC") ||
           (strlen(zone) < LONGEST_ZONE && stat(path, &status) == 0 && S_ISREG(status.st_mode));
}

bool window_read(struct window *window, const struct config_section *section, struct error *error) {
    *window = (struct window){.zone = config_text(section, "zone", "UTC"), .known_minute = -1};
    if (!zone_exists(window->zone)) {
        error_set(error, EX_CONFIG,
                  "zone: \"%s\" is not a zone like Europe/Berlin (is tzdata installed?)",
                  window->zone);
        return config_blame(section, "zone", error);
    }
    return read_days(window, section, error) && read_time(section, "from", &window->from, error) &&
           read_time(section, "to", &window->to, error);
}

/* One buffer, put in the environment once: libcurl's resolver thread may be reading the rest. */
static void enter_zone(const char *zone) {
    static char setting[LONGEST_ZONE + 4];
    const bool first = setting[0] == '\0';
    snprintf(setting, sizeof setting, "TZ=%s", zone);
    if (first)
        putenv(setting);
    tzset();
}

static bool is_open(const struct window *window, int64_t time) {
    const time_t second = (time_t)(time / SECOND);
    struct tm local;
    if (localtime_r(&second, &local) == NULL)
        return false;
    const int minute = local.tm_hour * 60 + local.tm_min;
    const bool today = window->days >> local.tm_wday & 1;
    const bool yesterday = window->days >> (local.tm_wday + DAYS - 1) % DAYS & 1;
    if (window->from < window->to)
        return today && minute >= window->from && minute < window->to;
    return (today && minute >= window->from) || (yesterday && minute < window->to);
}

int64_t window_open_until(struct window *window, int64_t now) {
    const int64_t minute = now - now % MINUTE;
    if (minute != window->known_minute) {
        enter_zone(window->zone);
        /* Stepping by the minute needs no knowledge of when the clocks change. */
        int64_t end = minute;
        while (end < minute + DAY && is_open(window, end))
            end += MINUTE;
        window->known_minute = minute;
        window->known_end = end > minute ? end : 0;
    }
    return window->known_end;
}
