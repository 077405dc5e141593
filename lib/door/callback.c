/*
 * An app or a bot has one address for all its channels. So the request is tried against each
 * channel of the platform, and a token counts only if the secret of its own channel is among those
 * proved.
 */
#include "door/callback.h"

#include "base/text.h"
#include "door/auth.h"
#include "door/vet.h"
#include "press/press.h"

#define USER_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-"

static void callback_release(struct callback *callback) {
    json_decref(callback->message);
}

/* The token itself, without any proof that follows it. The caller frees it. */
static char *bare_token(const struct platform *platform, const char *shown) {
    return xstrndup(shown, strnlen(shown, platform->scheme == NULL ? TOKEN_LENGTH : ID_SIZE));
}

static bool check_proof(const struct platform *platform, const struct source *source,
                        const char *shown, struct http_reply *refusal) {
    AUTO_FREE char *token = bare_token(platform, shown);
    const char *theirs = shown + strlen(token);
    bool proven = false;
    for (size_t i = 0; i < source->secrets.count; i++) {
        const struct id ours = platform_proof(source->secrets.items[i], token);
        proven |= strlen(theirs) == strlen(ours.text) &&
                  sodium_memcmp(theirs, ours.text, strlen(theirs)) == 0;
    }
    return proven ||
           http_refuse(refusal, 401, "%s: the token does not match the secret", source->name);
}

static bool check_credential(const struct platform *platform, struct source *source,
                             const char *token, struct http_exchange *exchange) {
    if (platform->scheme == NULL)
        return check_proof(platform, source, token, &exchange->reply);
    source->scheme = auth_find(platform->scheme);
    source->header = platform->header != NULL ? platform->header : source->scheme->header;
    source->timestamp_header = source->scheme->timestamp_header;
    return auth_check(source, &exchange->request, &exchange->reply);
}

/* With none proved, the reply is filled in; unless a secret could not be read, which fails. */
static bool find_proved(const struct config *config, const struct platform *platform,
                        const char *token, struct http_exchange *exchange, struct list *proved,
                        struct error *error) {
    bool all_read = true;
    http_reply_error(&exchange->reply, 404, "no [channel] of type %s has a callback-secret",
                     platform->name);
    config_foreach (channel, config, "channel") {
        if (!text_is(config_text(channel, "type", ""), platform->name))
            continue;
        AUTO(source_release) struct source source = {.name = platform->name};
        if (!config_secrets(channel, "callback-secret", &source.secrets, error))
            all_read = false;
        else if (source.secrets.count > 0 && check_credential(platform, &source, token, exchange))
            list_add(proved, channel->name);
    }
    return all_read || proved->count > 0;
}

static void tell(const struct platform *platform, const struct callback *callback, const char *text,
                 bool refused, struct http_reply *reply) {
    if (platform->answer == NULL || text == NULL) {
        http_reply_begin(reply, 200, HTTP_TEXT);
        return;
    }
    json_auto_t *answer = platform->answer(callback, text, refused);
    tree_write(http_reply_begin(reply, 200, HTTP_JSON), answer);
}

static bool store(struct ledger *ledger, const struct config *config,
                  const struct platform *platform, const char *token, const struct list *proved,
                  struct attempt *attempt, struct error *error) {
    if (!attempt_open(ledger, config, token, attempt, error))
        return false;
    if (!list_has(proved, field_text(attempt->offer.terms, "channel")))
        attempt->action = NULL;
    return attempt_store(ledger, config, attempt, proved->items[0], platform->answer != NULL,
                         error);
}

static bool take_press(struct intake *intake, const struct settings *settings,
                       const struct platform *platform, const struct callback *callback,
                       const struct list *proved, struct http_reply *reply, struct error *error) {
    AUTO_FREE char *token = bare_token(platform, callback->token);
    AUTO_FREE char *actor = xformat("%s:%s", platform->name, callback->user.text);
    AUTO_ATTEMPT attempt = {
        .actor = actor, .actor_name = callback->user_name, .delivery = callback->delivery};
    const bool written =
        intake_open(intake, settings, error) &&
        store(intake->ledger, settings->config, platform, token, proved, &attempt, error);
    if (!intake_finish(intake, written, error))
        return false;
    const bool refused = attempt.refusal.length > 0;
    tell(platform, callback, refused ? attempt.refusal.data : attempt_outcome(&attempt), refused,
         reply);
    return true;
}

bool callback_answer(struct intake *intake, const struct settings *settings,
                     const struct platform *platform, struct http_exchange *exchange,
                     struct error *error) {
    AUTO(callback_release) struct callback callback = {0};
    AUTO_LIST proved = {0};
    struct http_reply *reply = &exchange->reply;
    platform->read(&exchange->request.body, &callback);
    if (!find_proved(settings->config, platform, callback.token, exchange, &proved, error))
        return false;
    AUTO_FREE char *token = bare_token(platform, callback.token);
    const char *user = callback.user.text;
    if (proved.count == 0)
        return true;
    if (!json_is_object(callback.message))
        http_reply_error(reply, 400, "the body is not a callback from %s", platform->name);
    else if (!token_is_well_formed(token)) /* Other news, or another program's button. */
        tell(platform, &callback, *token != '\0' ? PRESS_UNKNOWN : NULL, true, reply);
    else if (*user == '\0' || user[strspn(user, USER_CHARACTERS)] != '\0')
        http_reply_error(reply, 400, "the callback does not say who pressed");
    else
        return take_press(intake, settings, platform, &callback, &proved, reply, error);
    return true;
}
