#include "model/refusal.h"

#include "base/clock.h"
#include "base/text.h"
#include "json/field.h"

#include <stdlib.h>

/* A 429 or a 400 with any of these is an empty purse, not a busy server. */
static const char *const money_signs[] = {
    "insufficient_quota", "credit_balance",   "credit balance", "spend_limit",
    "usage_limit",        "API usage limits", "\"1113\"",       "nsufficient balance",
};

static const char *const format_signs[] = {
    "response_format", "output_config",     "json_schema",   "json_object",
    "text.format",     "structured output", "output format", "grammar",
};

static bool mentions(const char *body, const char *const signs[], size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strcasestr(body, signs[i]) != NULL)
            return true;
    }
    return false;
}

/* Gemini's compatible endpoint wraps its error in an array, and Ollama's may be a bare string. */
static char *describe(const struct reply *reply, bool out_of_money) {
    json_auto_t *body = tree_parse(buffer_text(&reply->body));
    const json_t *whole = json_is_array(body) ? json_array_get(body, 0) : body;
    const char *message = field_text(json_object_get(whole, "error"), "message");
    if (*message == '\0')
        message = field_text(whole, *field_text(whole, "error") != '\0' ? "error" : "message");
    return xformat("%sHTTP %ld%s%s", out_of_money ? "out of money, " : "", reply->status,
                   *message != '\0' ? ": " : "", message);
}

static bool adapt(const struct model *model, const char *body, struct manner *manner) {
    if (model->api == &chat_api && strstr(body, "max_completion_tokens") != NULL &&
        !manner->completion_tokens) {
        manner->completion_tokens = true;
        return true;
    }
    if (model->converses) {
        const bool adapts = !manner->fixed_cache && strstr(body, "cache_control") != NULL;
        manner->fixed_cache = manner->fixed_cache || adapts;
        return adapts;
    }
    if (manner->format == FORMAT_TEXT || !mentions(body, format_signs, COUNT(format_signs)))
        return false;
    manner->format =
        manner->format == FORMAT_SCHEMA && model->api->has_json_mode ? FORMAT_JSON : FORMAT_TEXT;
    return true;
}

struct refusal refusal_read(const struct model *model, const struct reply *reply,
                            struct manner *manner) {
    const long status = reply->status;
    if (status == 0)
        return (struct refusal){.remedy = REMEDY_WAIT, .reason = xstrdup(reply->failure)};
    const char *body = buffer_text(&reply->body), *advice = reply_header(reply, "x-should-retry");
    const bool out_of_money = status == 402 || mentions(body, money_signs, COUNT(money_signs));
    const long milliseconds = strtol(reply_header(reply, "retry-after-ms"), NULL, 10);
    struct refusal refusal = {.wait = milliseconds > 0 && milliseconds < HOUR ? milliseconds
                                                                              : reply->retry_after,
                              .reason = describe(reply, out_of_money)};
    const bool passing = status == 408 || status == 409 || status == 429 || status >= 500;
    if (out_of_money)
        refusal.remedy = REMEDY_NONE;
    else if ((status == 400 || status == 422) && adapt(model, body, manner))
        refusal.remedy = REMEDY_ADAPT;
    else if (text_is(advice, "true") || (passing && !text_is(advice, "false")))
        refusal.remedy = REMEDY_WAIT;
    return refusal;
}
