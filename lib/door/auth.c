#include "door/schemes.h"

#include "base/clock.h"
#include "base/text.h"

#include <stdlib.h>

#define DEFAULT_WINDOW (5 * MINUTE)
#define BY_HMAC .verify = auth_verify_hmac, .signs_body = true

enum { TIMESTAMP_DIGITS = 15 }; /* In milliseconds, more could overflow. */

static const struct auth_scheme schemes[] = {
    {.name = "none", .keys = ""},
    {.name = "bearer",
     .keys = "secret",
     .header = "Authorization",
     .challenge = "Bearer realm=\"hookline\"",
     .verify = auth_verify_bearer},
    {.name = "basic",
     .keys = "secret user",
     .header = "Authorization",
     .challenge = "Basic realm=\"hookline\"",
     .verify = auth_verify_basic},
    {.name = "token", .keys = "secret header parameter", .verify = auth_verify_token},
    {.name = "hmac",
     .keys = "secret header timestamp-header window",
     .header = "X-Signature",
     BY_HMAC},
    {.name = "github",
     .keys = "secret",
     .header = "X-Hub-Signature-256",
     .signature_prefix = "sha256=",
     BY_HMAC},
    {.name = "grafana",
     .keys = "secret header timestamp-header window",
     .header = "X-Grafana-Alerting-Signature",
     .signature_prefix = "",
     BY_HMAC},
    {.name = "jira",
     .keys = "secret",
     .header = "X-Hub-Signature",
     .signature_prefix = "sha256=",
     BY_HMAC},
    {.name = "pagerduty",
     .keys = "secret",
     .header = "X-PagerDuty-Signature",
     .signature_prefix = "v1=",
     BY_HMAC},
    {.name = "sentry",
     .keys = "secret",
     .header = "Sentry-Hook-Signature",
     .signature_prefix = "",
     BY_HMAC},
    {.name = "slack",
     .keys = "secret window",
     .header = "X-Slack-Signature",
     .timestamp_header = "X-Slack-Request-Timestamp",
     .signature_prefix = "v0=",
     .signed_prefix = "v0:",
     BY_HMAC},
    {.name = "standard-webhooks",
     .keys = "secret window",
     .header = "webhook-signature",
     .timestamp_header = "webhook-timestamp",
     .verify = auth_verify_standard,
     .signs_body = true,
     .check_secret = auth_check_standard_secret},
};

const struct auth_scheme *auth_find(const char *name) {
    for (size_t i = 0; i < COUNT(schemes); i++) {
        if (text_is(schemes[i].name, name))
            return &schemes[i];
    }
    return NULL;
}

static bool deny(const struct source *source, struct http_reply *refusal, const char *subject,
                 const char *fault) {
    http_reply_error(refusal, 401, "%s%s: %s %s", source->section != NULL ? "source " : "",
                     source->name, subject, fault);
    if (source->scheme->challenge != NULL)
        http_reply_header(refusal, "WWW-Authenticate", source->scheme->challenge);
    return false;
}

static bool check_timestamp(const struct source *source, const struct http_request *request,
                            struct http_reply *refusal) {
    const char *name = source->timestamp_header;
    const char *text = http_header(request, name);
    if (text == NULL)
        return deny(source, refusal, name, "is missing");
    const size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > TIMESTAMP_DIGITS || text[digits] != '\0')
        return deny(source, refusal, name, "is not a time in Unix seconds");
    const int64_t distance = llabs(clock_now() / SECOND - strtoll(text, NULL, 10)) * SECOND;
    return distance <= config_duration(source->section, "window", DEFAULT_WINDOW) ||
           deny(source, refusal, name, "is too far from the present time");
}

static bool check_proof(const struct source *source, const struct http_request *request,
                        struct http_reply *refusal) {
    bool proven = source->scheme->verify == NULL;
    for (size_t i = 0; i < source->secrets.count && source->scheme->verify != NULL; i++)
        proven |= source->scheme->verify(source, request, source->secrets.items[i]);
    return proven ||
           deny(source, refusal, source->header != NULL ? source->header : "the token in the URL",
                "does not match the secret");
}

static bool check_headers(const struct source *source, const struct http_request *request,
                          struct http_reply *refusal) {
    if (source->header != NULL && http_header(request, source->header) == NULL)
        return deny(source, refusal, source->header, "is missing");
    return source->timestamp_header == NULL || check_timestamp(source, request, refusal);
}

bool auth_check_head(const struct source *source, const struct http_request *request,
                     struct http_reply *refusal) {
    return check_headers(source, request, refusal) &&
           (source->scheme->signs_body || check_proof(source, request, refusal));
}

bool auth_check(const struct source *source, const struct http_request *request,
                struct http_reply *refusal) {
    return check_headers(source, request, refusal) && check_proof(source, request, refusal);
}
