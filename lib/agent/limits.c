#include "agent/limits.h"

#include "base/clock.h"
#include "json/field.h"

#define DEFAULT_TIME (5 * MINUTE)
#define DEFAULT_USD 1.0

enum {
    DEFAULT_REPLY_TOKENS = 8000,
    DEFAULT_TURNS = 20,
    MOST_TOKENS = 180 * 1000,
    MOST_REPEATS = 3
};

bool limits_are_for_team(const struct config *config) {
    return config_flag(config_find(config, "probe", ""), "team", false);
}

struct limits limits_of(const struct config *config) {
    const struct config_section *probe = config_find(config, "probe", "");
    const int scale = limits_are_for_team(config) ? 2 : 1;
    return (struct limits){.turns = config_number(probe, "turns", DEFAULT_TURNS),
                           .time = config_duration(probe, "deadline", DEFAULT_TIME * scale),
                           .usd = config_amount(probe, "usd", DEFAULT_USD * scale),
                           .share = 1};
}

struct limits limits_for(const struct config *config, const json_t *event) {
    struct limits limits = limits_of(config);
    const int64_t asked = field_integer(event, "deadline_ms");
    if (asked > 0 && asked < limits.time)
        limits.time = asked;
    return limits;
}

int64_t limits_reply_tokens(const struct config *config, const struct config_section *model) {
    return config_number(config_find(config, "probe", ""), "max-tokens",
                         config_number(model, "max-tokens", DEFAULT_REPLY_TOKENS));
}

int64_t limits_time(struct limits limits) {
    return (int64_t)((double)limits.time * limits.share);
}

double limits_money(struct limits limits) {
    return limits.usd * limits.share;
}

int64_t limits_working_time(struct limits limits) {
    return limits_time(limits) / 4 * 3;
}

static const char *portion(struct limits limits) {
    return limits.share < 1 ? "share" : "limit";
}

char *limits_name_money(struct limits limits) {
    return xformat("its %s of $%g ([probe] usd)", portion(limits), limits.usd);
}

char *limits_reached(struct limits limits, struct progress progress) {
    if (progress.turn >= limits.turns && limits.role != NULL)
        return xformat("its limit of %lld turns (agents/%s.md)", (long long)limits.turns,
                       limits.role);
    if (progress.turn >= limits.turns)
        return xformat("its limit of %lld turns ([probe] turns)", (long long)limits.turns);
    if (progress.elapsed >= limits_working_time(limits))
        return xformat("its %s of %s ([probe] deadline)", portion(limits),
                       duration_format(limits.time).text);
    /* One more turn with tools must leave enough for the turn that reports. */
    if (progress.spent + 2 * progress.next_cost > limits_money(limits))
        return limits_name_money(limits);
    if (progress.tokens >= MOST_TOKENS)
        return xstrdup("the longest conversation that a model can be trusted to hold");
    return progress.repeats >= MOST_REPEATS ? xstrdup("the point of repeating itself") : NULL;
}
