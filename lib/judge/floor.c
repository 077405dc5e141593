#include "judge/floor.h"

#include "base/text.h"
#include "record/level.h"
#include "json/field.h"

#include <ctype.h>

/* A phrase is whole words, so it has a space on each side; without the last, it is a stem. */
static const struct {
    const char *phrase;
    enum level least;
} alarms[] = {
    {" outage ", LEVEL_CRITICAL},
    {" data loss ", LEVEL_CRITICAL},
    {" data corruption ", LEVEL_CRITICAL},
    {" ransomware ", LEVEL_CRITICAL},
    {" is down ", LEVEL_HIGH},
    {" are down ", LEVEL_HIGH},
    {" unreachable ", LEVEL_HIGH},
    {" no space left ", LEVEL_HIGH},
    {" oom kill", LEVEL_HIGH},
    {" kernel panic ", LEVEL_HIGH},
    {" corrupt", LEVEL_HIGH},
};

/* Words before an alarm that take the alarm out of it. */
static const char *const softeners[] = {" no", " not", " planned", " scheduled", " without"};

/* The first row with a phrase that matches gives the type. */
static const struct {
    const char *type;
    const char *phrases[12];
} types[] = {
    {"security",
     {" unauthori", " intrusion", " breach ", " malware", " ransomware", " cve ", " vulnerab",
      " certificate", " brute force"}},
    {"capacity",
     {" disk", " filesystem", " inode", " memory", " oom ", " quota", " space ", " cpu ", " load ",
      " capacity"}},
    {"availability",
     {" down ", " unreachable", " unavailable", " outage", " crash", " not ready", " timeout",
      " refused"}},
    {"performance", {" latency", " slow", " lag ", " throttl", " backlog"}},
    {"error", {" error", " exception", " fail", " 5xx ", " panic", " corrupt"}},
};

enum { STUDIED_LENGTH = 1024 };

/* Adds text as lower-case words with one space after each: "KubeOOMKill" gives "kube oom kill ". */
static void add_words(struct buffer *words, const char *text) {
    const unsigned char *start = (const unsigned char *)text;
    for (const unsigned char *at = start; *at != '\0' && at - start < STUDIED_LENGTH; at++) {
        const bool hump =
            at > start && isupper(*at) && (islower(at[-1]) || (isupper(at[-1]) && islower(at[1])));
        if ((hump || !isalnum(*at)) && words->data[words->length - 1] != ' ')
            buffer_add_byte(words, ' ');
        if (isalnum(*at))
            buffer_add_byte(words, (char)tolower(*at));
    }
    buffer_add_text(words, " . ");
}

static bool sounds_alarm(const char *words, const char *phrase) {
    const char *found = strstr(words, phrase);
    for (size_t i = 0; found != NULL && i < COUNT(softeners); i++) {
        const size_t length = strlen(softeners[i]);
        if ((size_t)(found - words) >= length && memcmp(found - length, softeners[i], length) == 0)
            return false;
    }
    return found != NULL;
}

static const char *type_of(const char *words) {
    for (size_t i = 0; i < COUNT(types); i++) {
        for (const char *const *phrase = types[i].phrases; *phrase != NULL; phrase++) {
            if (strstr(words, *phrase) != NULL)
                return types[i].type;
        }
    }
    return "other";
}

json_t *floor_verdict(const json_t *event, const char *degraded) {
    AUTO_BUFFER words = {0};
    buffer_add_byte(&words, ' ');
    add_words(&words, field_text(event, "title"));
    add_words(&words, field_text(event, "rule"));

    enum level importance = level_from_name(field_text(event, "level"), LEVEL_MEDIUM);
    for (size_t i = 0; i < COUNT(alarms); i++) {
        if (alarms[i].least > importance && sounds_alarm(words.data, alarms[i].phrase))
            importance = alarms[i].least;
    }
    json_t *verdict = json_pack("{s:s, s:s, s:s, s:s, s:b, s:i}", "route", "rule", "importance",
                                level_name(importance), "type", type_of(words.data), "summary",
                                field_text(event, "title"), "wake", true, "cost_usd", 0);
    if (degraded != NULL)
        field_set_text(verdict, "degraded", degraded);
    return verdict;
}

bool event_stands_alone(const json_t *event) {
    return json_is_true(json_object_get(event, "task")) ||
           json_object_get(event, "fault") != NULL ||
           text_starts(field_text(event, "rule"), "Hookline");
}
