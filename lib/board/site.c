#include "board/site.h"

#include "base/text.h"
#include "base/url.h"
#include "board/act.h"
#include "board/asset.h"
#include "board/browser.h"
#include "board/page.h"
#include "board/template.h"
#include "ledger/spool.h"

#include <stdlib.h>

#define DEFAULT_SESSION_LIFE (30 * DAY)
#define ADDRESS_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~%=&?+"

enum { FORM_LIMIT = 64 * 1024 };

static const char *name_of(const struct http_request *request) {
    return request->path + (*request->path == '/');
}

static bool is_post(const struct visit *visit) {
    return text_is(visit->request->method, "POST");
}

static void render(const struct visit *visit, const char *name, int status,
                   struct http_reply *reply) {
    const bool signed_in = json_object_get(visit->page, "person") != NULL;
    struct buffer *body = browser_begin_page(reply, status);
    field_set_text(visit->page, "edition", asset_edition());
    template_render(body, signed_in ? "top" : "bare-top", visit->page);
    template_render(body, name, visit->page);
    template_render(body, signed_in ? "bottom" : "bare-bottom", visit->page);
    buffer_add_byte(body, '\n');
    if (status == 200 && !is_post(visit))
        browser_skip_unchanged(visit, reply);
}

static void render_trouble(const struct visit *visit, int status, const char *title,
                           const char *reason, struct http_reply *reply) {
    json_object_del(visit->page, "live");
    json_object_del(visit->page, "reloads");
    field_set_text(visit->page, "title", title);
    field_set_text(visit->page, "reason", reason);
    render(visit, "trouble", status, reply);
}

/* The page's own address, relative to the board, without the word of an earlier press. */
static void add_own_address(struct buffer *out, const struct visit *visit) {
    const char *key, *joint = "?";
    json_t *value;
    buffer_add_text(out, "./");
    url_encode(out, name_of(visit->request));
    json_object_foreach (visit->query, key, value) {
        if (text_is(key, "pressed"))
            continue;
        buffer_printf(out, "%s%s=", joint, key);
        url_encode(out, json_string_value(value));
        joint = "&";
    }
}

/* It has no slash or colon past its start, so it cannot lead off the board. */
static const char *address_or_home(const char *address) {
    return text_starts(address, "./") &&
                   address[2 + strspn(address + 2, ADDRESS_CHARACTERS)] == '\0'
               ? address
               : "./";
}

static void ask_for_token(const struct visit *visit, int status, const char *next,
                          const char *reason, struct http_reply *reply) {
    field_set_text(visit->page, "title", "Sign in");
    field_set_text(visit->page, "next", address_or_home(next));
    field_set_text(visit->page, "reason", reason);
    render(visit, "sign-in", status, reply);
}

static bool sign_in(struct visit *visit, struct http_reply *reply, struct error *error) {
    const char *next = field_text(is_post(visit) ? visit->form : visit->query, "next");
    const int64_t life = config_duration(config_find(visit->config, "board", ""), "session-life",
                                         DEFAULT_SESSION_LIFE);
    if (!is_post(visit)) {
        ask_for_token(visit, 200, next, NULL, reply);
        return true;
    }
    if (!access_sign_in(visit->ledger, field_text(visit->form, "token"), life, &visit->visitor,
                        error) ||
        !ledger_commit(visit->ledger, error))
        return false;
    if (visit->visitor.name.text[0] == '\0') {
        ask_for_token(visit, 403, next, "That token is not known here, or has been revoked.",
                      reply);
        buffer_add_text(&reply->note, "a sign-in with an unknown token");
        return true;
    }
    browser_redirect(reply, address_or_home(next));
    browser_set_session(visit, visit->visitor.session.text, life, reply);
    return true;
}

static bool sign_out(const struct visit *visit, struct http_reply *reply, struct error *error) {
    browser_redirect(reply, "./sign-in");
    browser_set_session(visit, "", 0, reply);
    return access_sign_out(visit->ledger, &visit->visitor, error) &&
           ledger_commit(visit->ledger, error) && ledger_sync(visit->ledger, error);
}

static void turn_away(const struct visit *visit, struct http_reply *reply) {
    AUTO_BUFFER here = {0};
    AUTO_BUFFER address = {0};
    add_own_address(&here, visit);
    if (is_post(visit)) {
        ask_for_token(visit, 403, here.data, "You were signed out, so nothing was done.", reply);
        return;
    }
    buffer_add_text(&address, "./sign-in?next=");
    url_encode(&address, here.data);
    browser_redirect(reply, address.data);
}

static bool show(const struct visit *visit, const struct page *page, int status,
                 struct http_reply *reply, struct error *error) {
    /* The answer to a POST is not what its address would give, so it must not be refreshed. */
    json_object_set_new(visit->page, "live", json_boolean(!is_post(visit)));
    json_object_set_new(visit->page, "reloads", json_boolean(!is_post(visit) && page->reloads));
    field_set_text(visit->page, "title", page->title);
    field_set_text(visit->page, "section", page->section);
    if (page_fill(page, visit, error))
        render(visit, page->template, status, reply);
    else if (error->status == EX_NOINPUT || error->status == EX_USAGE)
        render_trouble(visit, 404, "Not found", error->message, reply);
    else
        return false;
    return true;
}

/* What is refused is shown again as it now stands, with what was typed. */
static bool press(struct site *site, const struct visit *visit, const struct page *page,
                  struct http_reply *reply, struct error *error) {
    AUTO_BUFFER refusal = {0};
    AUTO_BUFFER address = {0};
    struct id id;
    if (!intake_finish(&site->intake, act_store(visit, &id, &refusal, error), error)) {
        act_set_notice(visit, "bad", error->message);
        return error->status == EX_USAGE && show(visit, page, 400, reply, error);
    }
    if (refusal.length > 0) {
        act_set_notice(visit, "bad", refusal.data);
        return show(visit, page, 409, reply, error);
    }
    add_own_address(&address, visit);
    buffer_printf(&address, "%cpressed=%s", strchr(address.data, '?') != NULL ? '&' : '?', id.text);
    browser_redirect(reply, address.data);
    return true;
}

static bool serve_person(struct site *site, const struct visit *visit, struct http_reply *reply,
                         struct error *error) {
    const struct page *page = page_find(name_of(visit->request));
    field_set_text(visit->page, "person", visit->visitor.name.text);
    field_set_text(visit->page, "key", access_form_key(&visit->visitor).text);
    /* On a laptop nothing else may ever take in hook-guard's records, which that page lists. */
    if (page != NULL && page->fill == page_audit && !is_post(visit))
        spool_try(visit->config->state, site->intake.patience);
    if (page == NULL)
        render_trouble(visit, 404, "Not found", "the board has no such page", reply);
    else if (!is_post(visit))
        return act_tell_outcome(visit, field_text(visit->query, "pressed"), error) &&
               show(visit, page, 200, reply, error);
    else if (!browser_has_form_key(visit))
        render_trouble(visit, 403, "Nothing was done",
                       "that form is not from this session; load the page again", reply);
    else if (field_is(visit->form, "action", "sign-out"))
        return sign_out(visit, reply, error);
    else if (field_is(visit->form, "action", "preview"))
        return show(visit, page, 200, reply, error);
    else
        return press(site, visit, page, reply, error);
    return true;
}

static bool serve(struct site *site, struct visit *visit, struct http_reply *reply,
                  struct error *error) {
    AUTO_BUFFER session = {0};
    visit->config = site->settings.config;
    if (visit->config == NULL)
        return fail(error, EX_CONFIG, "%s", site->settings.fault.message);
    if (is_post(visit) && !browser_is_at_home(visit)) {
        render_trouble(visit, 403, "Nothing was done", "that form came from another site", reply);
        return true;
    }
    if (!intake_open(&site->intake, &site->settings, error) ||
        !access_prepare(visit->ledger = site->intake.ledger, error))
        return false;
    if (text_is(name_of(visit->request), "sign-in"))
        return sign_in(visit, reply, error);
    browser_read_session(visit->request, &session);
    if (!access_recognise(visit->ledger, buffer_text(&session), &visit->visitor, error))
        return false;
    if (visit->visitor.name.text[0] != '\0')
        return pages_prepare(visit->ledger, error) && serve_person(site, visit, reply, error);
    turn_away(visit, reply);
    return true;
}

static void answer_one(struct site *site, struct http_exchange *exchange) {
    AUTO_VISIT visit = {0};
    struct error error;
    visit_begin(&visit, &exchange->request);
    if (!is_post(&visit) && asset_serve(name_of(&exchange->request), &exchange->reply))
        return;
    if (!serve(site, &visit, &exchange->reply, &error)) {
        /* The cause names files and settings, so a stranger is not told it. */
        render_trouble(&visit, 503, "Try again in a moment",
                       json_object_get(visit.page, "person") != NULL
                           ? error.message
                           : "the board cannot be used just now; its log says why",
                       &exchange->reply);
        buffer_add_text(&exchange->reply.note, error.message);
    }
    if (visit.ledger != NULL) /* Whatever went wrong, the turn to write is given back. */
        ledger_rollback(visit.ledger);
}

static void answer(void *site, struct http_exchange *const *batch, size_t count) {
    for (size_t i = 0; i < count; i++)
        answer_one(site, batch[i]);
}

static void refresh(struct site *site) {
    settings_follow(&site->settings, &site->service, site->exits_when_idle);
}

static enum http_admission admit(void *site, struct http_exchange *exchange) {
    const struct http_request *request = &exchange->request;
    const char *length = http_header(request, "content-length");
    refresh(site);
    if (!text_among(request->method, "GET HEAD POST")) {
        http_reply_error(&exchange->reply, 405, "the board takes only GET, HEAD and POST");
        http_reply_header(&exchange->reply, "Allow", "GET, HEAD, POST");
    } else if (strchr(name_of(request), '/') != NULL) {
        /* Every link is relative, so from there even the way to sign in would go in a circle. */
        http_reply_error(&exchange->reply, 404,
                         "no page has a slash in its name; a proxy must take its own path off");
    } else if (http_header(request, "transfer-encoding") != NULL) {
        http_reply_error(&exchange->reply, 411, "a form needs a Content-Length");
    } else if (length != NULL && strtoull(length, NULL, 10) > FORM_LIMIT) {
        http_reply_error(&exchange->reply, 413, "a form is over the limit of %d KiB",
                         FORM_LIMIT >> 10);
    } else {
        return HTTP_STRANGER;
    }
    return HTTP_REFUSED;
}

static void wake(void *state) {
    struct site *site = state;
    intake_wake(&site->intake, &site->settings);
}

void site_open(struct site *site, const char *config_path, bool exits_when_idle) {
    static const char *const bodiless[] = {NULL};
    site->settings.path = config_path;
    site->exits_when_idle = exits_when_idle;
    site->service = (struct http_service){.state = site,
                                          .bodiless_paths = bodiless,
                                          .admit = admit,
                                          .answer = answer,
                                          .after_replies = wake};
    refresh(site);
}

void site_release(struct site *site) {
    intake_release(&site->intake);
    settings_release(&site->settings);
}
