#include "agent/limits.h"

#include "base/clock.h"

#define DEFAULT_TIME (5 * MINUTE)
#define DEFAULT_USD 1.0

enum { DEFAULT_TURNS = 20, MOST_TOKENS = 180 * 1000, MOST_REPEATS = 3 };

struct limits limits_of(const struct config *config) {
    const struct config_section *probe = config_find(config, "probe", "");
    return (struct limits){.turns = config_number(probe, "turns", DEFAULT_TURNS),
                           .time = config_duration(probe, "deadline", DEFAULT_TIME),
                           .usd = config_amount(probe, "usd", DEFAULT_USD)};
}

int64_t limits_working_time(struct limits limits) {
    return limits.time / 4 * 3;
}

char *limits_reached(struct limits limits, struct progress progress) {
    if (progress.turn >= limits.turns)
        return xformat("its limit of %lld turns ([probe] turns)", (long long)limits.turns);
    if (progress.elapsed >= limits_working_time(limits))
        return xformat("its limit of %s ([probe] deadline)", duration_format(limits.time).text);
    /* One more turn with tools must leave enough for the turn that reports. */
    if (progress.spent + 2 * progress.next_cost > limits.usd)
        return xformat("its limit of $%g ([probe] usd)", limits.usd);
    if (progress.tokens >= MOST_TOKENS)
        return xstrdup("the longest conversation that a model can be trusted to hold");
    return progress.repeats >= MOST_REPEATS ? xstrdup("the point of repeating itself") : NULL;
}
