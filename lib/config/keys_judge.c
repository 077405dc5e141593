/* The keys of the judge and of models; see hook-judge(1) and hookline-models(5). */
#include "config/keys.h"

#include "base/text.h"
#include "config/checks.h"
#include "config/window.h"
#include "json/field.h"

const struct key_spec model_keys[] = {
    {"api", VALUE_CHOICE, "anthropic openai openai-responses", .required = true},
    {.name = "url", .type = VALUE_SECRET},
    {.name = "name", .type = VALUE_TEXT, .required = true},
    {.name = "key", .type = VALUE_SECRET},
    {.name = "auth", .type = VALUE_CHOICE, .choices = "bearer x-api-key"},
    {.name = "price-in", .type = VALUE_AMOUNT},
    {.name = "price-out", .type = VALUE_AMOUNT},
    {.name = "price-cache-read", .type = VALUE_AMOUNT},
    {.name = "price-cache-write", .type = VALUE_AMOUNT},
    {.name = "max-tokens", .type = VALUE_NUMBER},
    {"max-tokens-field", VALUE_CHOICE, .choices = "max_tokens max_completion_tokens"},
    {.name = "format", .type = VALUE_CHOICE, .choices = "schema json text"},
    {.name = "extra", .type = VALUE_TEXT},
    {0},
};

const struct key_spec budget_keys[] = {
    {.name = "usd", .type = VALUE_AMOUNT},
    {.name = "tokens", .type = VALUE_NUMBER},
    {.name = "window", .type = VALUE_DURATION},
    {0},
};

const struct key_spec judge_keys[] = {
    {.name = "model", .type = VALUE_TEXT},
    {.name = "deadline", .type = VALUE_DURATION},
    {.name = "parallel", .type = VALUE_NUMBER},
    {.name = "guidance", .type = VALUE_TEXT, .repeats = true},
    {.name = "reuse", .type = VALUE_DURATION},
    {.name = "rule-reuse", .type = VALUE_FLAG},
    {.name = "expire", .type = VALUE_DURATION},
    {.name = "late", .type = VALUE_DURATION},
    {.name = "flap-count", .type = VALUE_NUMBER},
    {.name = "flap-window", .type = VALUE_DURATION},
    {.name = "flap-settle", .type = VALUE_DURATION},
    {0},
};

const struct key_spec review_keys[] = {
    {.name = "model", .type = VALUE_TEXT, .required = true},
    {.name = "deadline", .type = VALUE_DURATION},
    {.name = "max-bytes", .type = VALUE_NUMBER},
    {0},
};

const struct key_spec silence_keys[] = {
    {.name = "match", .type = VALUE_MATCHERS, .repeats = true, .required = true},
    {.name = "days", .type = VALUE_LIST},
    {.name = "from", .type = VALUE_TEXT},
    {.name = "to", .type = VALUE_TEXT},
    {.name = "zone", .type = VALUE_TEXT},
    {.name = "reason", .type = VALUE_TEXT},
    {0},
};

const struct key_spec inhibit_keys[] = {
    {.name = "source", .type = VALUE_MATCHERS, .required = true},
    {.name = "target", .type = VALUE_MATCHERS, .required = true},
    {.name = "equal", .type = VALUE_LIST},
    {0},
};

const struct key_spec heartbeat_keys[] = {
    {.name = "every", .type = VALUE_DURATION, .required = true},
    {.name = "grace", .type = VALUE_DURATION},
    {.name = "level", .type = VALUE_CHOICE, .choices = "critical high medium low info"},
    {.name = "match", .type = VALUE_MATCHERS, .repeats = true},
    {.name = "source", .type = VALUE_TEXT},
    {.name = "user", .type = VALUE_TEXT},
    {0},
};

static bool check_name(const struct config_section *section, const char *type,
                       struct error *error) {
    const char *name = config_text(section, type, NULL);
    if (name == NULL || config_find(section->config, type, name) != NULL)
        return true;
    error_set(error, EX_CONFIG, "%s: there is no [%s %s]", type, type, name);
    return config_blame(section, type, error);
}

static bool check_model(const struct config_section *model, struct error *error) {
    json_auto_t *extra = tree_parse(config_text(model, "extra", "{}"));
    if (!json_is_object(extra)) {
        error_set(error, EX_CONFIG, "extra: this is not a JSON object");
        return config_blame(model, "extra", error);
    }
    if ((config_amount(model, "price-in", -1) < 0) != (config_amount(model, "price-out", -1) < 0)) {
        error_set(error, EX_CONFIG, "give both price-in and price-out, or neither");
        return config_blame(model, "", error);
    }
    return config_check_positive(model, "max-tokens", error);
}

bool config_check_judge(const struct config *config, struct error *error) {
    config_foreach (model, config, "model") {
        if (!check_model(model, error))
            return false;
    }
    config_foreach (silence, config, "silence") {
        struct window window;
        if (!window_read(&window, silence, error))
            return false;
    }
    config_foreach (heartbeat, config, "heartbeat") {
        if (!config_check_positive(heartbeat, "every", error) ||
            !check_name(heartbeat, "source", error))
            return false;
    }
    const struct config_section *judge = config_find(config, "judge", "");
    const struct config_section *review = config_find(config, "review", "");
    return check_name(judge, "model", error) && check_name(review, "model", error) &&
           config_check_positive(review, "deadline", error) &&
           config_check_positive(review, "max-bytes", error) &&
           check_name(config_find(config, "probe", ""), "model", error) &&
           config_check_positive(judge, "deadline", error) &&
           config_check_positive(judge, "parallel", error) &&
           config_check_positive(judge, "expire", error) &&
           config_check_positive(config_find(config, "budget", ""), "window", error);
}
