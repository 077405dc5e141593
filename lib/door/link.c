#include "door/link.h"

#include "base/text.h"
#include "base/url.h"
#include "base/utf8.h"
#include "door/page.h"
#include "press/press.h"

enum { TEXT_LIMIT = 4 * PAGE_TEXT_CHARACTERS }; /* In bytes. */

/* The caller frees it. A browser sends each line break as CRLF. */
static char *read_words(const struct http_request *request) {
    AUTO_BUFFER typed = {0};
    AUTO_BUFFER words = {0};
    form_field(&typed, buffer_text(&request->body), "text");
    size_t kept = 0;
    for (size_t i = 0; i < typed.length; i++) {
        if (typed.data[i] != '\r')
            typed.data[kept++] = typed.data[i];
    }
    utf8_add_repaired(&words, buffer_text(&typed), kept);
    return xstrdup(words.length > 0 ? text_trim(words.data) : "");
}

static bool show(struct ledger *ledger, const struct config *config, struct attempt *attempt,
                 bool is_post, struct http_reply *reply, struct error *error) {
    if (!attempt_vet(ledger, config, attempt, error))
        return false;
    if (attempt->refusal.length > 0)
        page_refuse(reply, 410, attempt->refusal.data);
    else if (text_is(attempt->action->name, "approve"))
        page_sign(reply, is_post ? 403 : 200, attempt);
    else
        page_ask(reply, attempt);
    return true;
}

static bool confirm(struct intake *intake, const struct config *config, struct attempt *attempt,
                    struct http_reply *reply, struct error *error) {
    const char *channel = field_text(attempt->offer.terms, "channel");
    if (attempt->text != NULL && strlen(attempt->text) > TEXT_LIMIT) {
        page_refuse(reply, 413, "that text is too long; go back and shorten it");
        return true;
    }
    if (!intake_finish(intake, attempt_store(intake->ledger, config, attempt, channel, true, error),
                       error))
        return false;
    if (attempt->refusal.length > 0)
        page_refuse(reply, 410, attempt->refusal.data);
    else
        page_done(reply, attempt);
    return true;
}

bool link_answer(struct intake *intake, const struct settings *settings, const char *token,
                 struct http_exchange *exchange, struct error *error) {
    const bool is_post = text_is(exchange->request.method, "POST");
    AUTO_ATTEMPT attempt = {0};
    if (token_is_well_formed(token) &&
        !(intake_open(intake, settings, error) &&
          attempt_open(intake->ledger, settings->config, token, &attempt, error)))
        return false;
    if (attempt.action == NULL) {
        page_refuse(&exchange->reply, 404, PRESS_UNKNOWN);
        return true;
    }
    AUTO_FREE char *actor = xformat(LINK_ACTOR "%s", field_text(attempt.offer.terms, "channel"));
    AUTO_FREE char *words = attempt.action->asks != NULL ? read_words(&exchange->request) : NULL;
    attempt.actor = actor;
    attempt.text = words;
    if (is_post && !text_is(attempt.action->name, "approve"))
        return confirm(intake, settings->config, &attempt, &exchange->reply, error);
    return show(intake->ledger, settings->config, &attempt, is_post, &exchange->reply, error);
}
