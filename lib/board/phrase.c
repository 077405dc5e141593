#include "board/phrase.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/url.h"
#include "base/utf8.h"
#include "http/html.h"
#include "record/story.h"
#include "json/field.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LINE_LIMIT = 2000, LINES_LIMIT = 34 * 1024, JSON_LIMIT = 256 * 1024, SHORT_LENGTH = 12 };

static const char *text_of(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

static void say_plain(struct buffer *out, const json_t *value) {
    if (json_is_string(value))
        utf8_add_repaired(out, json_string_value(value), json_string_length(value));
    else if (json_is_real(value))
        buffer_printf(out, "%g", json_real_value(value));
    else if (value != NULL && !json_is_null(value))
        tree_write(out, value);
}

static void say_json(struct buffer *out, const json_t *value) {
    AUTO_FREE char *text =
        json_dumps(value, JSON_INDENT(2) | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    buffer_add_text(out, text != NULL ? text : "");
}

static void say_url(struct buffer *out, const json_t *value) {
    AUTO_BUFFER plain = {0};
    say_plain(&plain, value);
    url_encode(out, buffer_text(&plain));
}

static void say_short(struct buffer *out, const json_t *value) {
    buffer_printf(out, "%.*s", SHORT_LENGTH, text_of(value));
}

static void say_capital(struct buffer *out, const json_t *value) {
    say_plain(out, value);
    if (out->length > 0)
        out->data[0] = (char)toupper((unsigned char)out->data[0]);
}

static long long count_of(const json_t *value) {
    return json_is_array(value) ? (long long)json_array_size(value)
                                : (long long)json_number_value(value);
}

static void say_count(struct buffer *out, const json_t *value) {
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%lld", count_of(value));
    for (int i = 0; i < length; i++) {
        if (i > 0 && digits[i - 1] != '-' && (length - i) % 3 == 0)
            buffer_add_byte(out, ',');
        buffer_add_byte(out, digits[i]);
    }
}

static void say_plural(struct buffer *out, const json_t *value) {
    buffer_add_text(out, text_plural(count_of(value)));
}

static void say_money(struct buffer *out, const json_t *value) {
    const double dollars = json_number_value(value);
    if (!json_is_number(value))
        buffer_add_text(out, "unknown");
    else if (dollars > 0 && dollars < 0.0001)
        buffer_add_text(out, "<$0.0001");
    else
        buffer_printf(out, "$%.*f", dollars == 0 ? 0 : dollars < 0.1 ? 4 : 2, dollars);
}

static void add_rough_span(struct buffer *out, int64_t span) {
    if (span < HOUR)
        buffer_printf(out, "%lld min", (long long)(span / MINUTE));
    else if (span < 2 * DAY)
        buffer_printf(out, "%lld h", (long long)((span + HOUR / 2) / HOUR));
    else
        buffer_printf(out, "%lld days", (long long)((span + DAY / 2) / DAY));
}

static void say_duration(struct buffer *out, const json_t *value) {
    const int64_t span = (int64_t)json_number_value(value);
    if (span < SECOND)
        buffer_printf(out, "%lld ms", (long long)span);
    else if (span < 2 * MINUTE)
        buffer_printf(out, "%.1f s", (double)span / SECOND);
    else
        add_rough_span(out, span);
}

static void say_ago(struct buffer *out, const json_t *value) {
    int64_t time;
    if (!time_parse(text_of(value), &time))
        return;
    const int64_t span = clock_now() - time;
    if (llabs(span) < MINUTE) {
        buffer_add_text(out, span < 0 ? "in a moment" : "just now");
        return;
    }
    buffer_add_text(out, span < 0 ? "in " : "");
    add_rough_span(out, llabs(span));
    buffer_add_text(out, span < 0 ? "" : " ago");
}

/* Takes a day alone too. */
static bool read_time(const json_t *value, struct tm *parts) {
    AUTO_FREE char *midnight = xformat("%sT00:00:00Z", text_of(value));
    int64_t time;
    return (time_parse(text_of(value), &time) || time_parse(midnight, &time)) &&
           gmtime_r(&(time_t){time / SECOND}, parts) != NULL;
}

static void say_clock(struct buffer *out, const json_t *value) {
    struct tm parts;
    if (read_time(value, &parts))
        buffer_printf(out, "%02d:%02d:%02d", parts.tm_hour, parts.tm_min, parts.tm_sec);
}

static void say_date(struct buffer *out, const json_t *value) {
    struct tm parts;
    char month[16];
    if (read_time(value, &parts) && strftime(month, sizeof month, "%b", &parts) > 0)
        buffer_printf(out, "%d %s", parts.tm_mday, month);
}

static void say_moment(struct buffer *out, const json_t *value) {
    struct tm parts;
    if (!read_time(value, &parts))
        return;
    say_date(out, value);
    buffer_printf(out, " %d, %02d:%02d UTC", parts.tm_year + 1900, parts.tm_hour, parts.tm_min);
}

static void say_command(struct buffer *out, const json_t *value) {
    story_add_command(out, value);
}

static const struct phrase {
    const char *name;
    void (*say)(struct buffer *out, const json_t *value);
    void (*escape)(struct buffer *out, const char *text);
    size_t limit; /* In bytes; 0 is none. */
} phrases[] = {
    {"", say_plain, html_add_text, LINE_LIMIT},
    {"opening", say_plain, html_add_lines, LINE_LIMIT},
    {"lines", say_plain, html_add_lines, LINES_LIMIT},
    {"whole", say_plain, html_add_lines, 0},
    {"json", say_json, html_add_lines, JSON_LIMIT},
    {"command", say_command, html_add_words, 0},
    {"url", say_url, html_add_text, 0},
    {"short", say_short, html_add_text, 0},
    {"capital", say_capital, html_add_text, LINE_LIMIT},
    {"ago", say_ago, html_add_text, 0},
    {"clock", say_clock, html_add_text, 0},
    {"date", say_date, html_add_text, 0},
    {"moment", say_moment, html_add_text, 0},
    {"duration", say_duration, html_add_text, 0},
    {"money", say_money, html_add_text, 0},
    {"count", say_count, html_add_text, 0},
    {"s", say_plural, html_add_text, 0},
};

static const struct phrase *find_phrase(const char *name) {
    for (size_t i = 0; i < COUNT(phrases); i++) {
        if (text_is(phrases[i].name, name))
            return &phrases[i];
    }
    complain("there is no phrase \"%s\"", name);
    return &phrases[0];
}

void phrase_add(struct buffer *out, const char *name, const json_t *value) {
    const struct phrase *phrase = find_phrase(name);
    AUTO_BUFFER said = {0};
    phrase->say(&said, value);
    if (phrase->limit > 0 && said.length > phrase->limit) {
        const size_t length = said.length;
        buffer_cut(&said, utf8_fit(said.data, length, phrase->limit));
        buffer_printf(&said, " [%zu more bytes]", length - said.length);
    }
    phrase->escape(out, buffer_text(&said));
}
