#include "board/browser.h"

#include "base/text.h"

#include <sodium.h>
#include <strings.h>

#define COOKIE "hookline_board"
#define POLICY                                                                                     \
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "                    \
    "connect-src 'self'; manifest-src 'self'; form-action 'self'; base-uri 'none'; "               \
    "frame-ancestors 'none'"

void browser_read_session(const struct http_request *request, struct buffer *session) {
    const char *header = http_header(request, "cookie");
    AUTO_LIST cookies = {0};
    list_split(&cookies, header != NULL ? header : "", ";");
    for (size_t i = 0; i < cookies.count && session->length == 0; i++) {
        if (text_starts(cookies.items[i], COOKIE "="))
            buffer_add_text(session, cookies.items[i] + strlen(COOKIE "="));
    }
}

static const char *public_url(const struct visit *visit) {
    return config_text(config_find(visit->config, "board", ""), "url", "");
}

/*
 * With no Path, it is for the folder that the browser sees, wherever a proxy has put us. It is Lax,
 * not Strict, so that a card's link opens signed in; no GET acts.
 */
void browser_set_session(const struct visit *visit, const char *session, int64_t life,
                         struct http_reply *reply) {
    const bool secure = strncasecmp(public_url(visit), "https:", strlen("https:")) == 0 ||
                        text_is(http_header(visit->request, "x-forwarded-proto"), "https");
    AUTO_FREE char *cookie = xformat(COOKIE "=%s; Max-Age=%lld; HttpOnly; SameSite=Lax%s", session,
                                     (long long)(life / SECOND), secure ? "; Secure" : "");
    http_reply_header(reply, "Set-Cookie", cookie);
}

/* Browsers send Sec-Fetch-Site only over TLS or to localhost, and Origin with every POST. */
bool browser_is_at_home(const struct visit *visit) {
    const char *site = http_header(visit->request, "sec-fetch-site");
    const char *origin = http_header(visit->request, "origin");
    const char *host = http_header(visit->request, "host");
    if (site != NULL)
        return text_among(site, "same-origin none");
    if (origin == NULL)
        return true;
    const char *authority = strstr(origin, "://"), *url = public_url(visit);
    const size_t length = strlen(origin);
    return authority != NULL &&
           ((host != NULL && strcasecmp(authority + strlen("://"), host) == 0) ||
            (strncasecmp(url, origin, length) == 0 && strchr("/", url[length]) != NULL));
}

bool browser_has_form_key(const struct visit *visit) {
    const struct digest_text expected = access_form_key(&visit->visitor);
    const char *given = field_text(visit->form, "key");
    return strlen(given) == strlen(expected.text) &&
           sodium_memcmp(given, expected.text, strlen(given)) == 0;
}

struct buffer *browser_begin_page(struct http_reply *reply, int status) {
    struct buffer *body = http_reply_begin(reply, status, "text/html; charset=utf-8");
    http_reply_header(reply, "Content-Security-Policy", POLICY);
    http_reply_header(reply, "Referrer-Policy", "same-origin"); /* With less, Origin is "null". */
    http_reply_header(reply, "Cross-Origin-Opener-Policy", "same-origin");
    http_reply_header(reply, "Cross-Origin-Resource-Policy", "same-origin");
    http_reply_header(reply, "Cache-Control", "no-store");
    http_reply_header(reply, "X-Robots-Tag", "noindex, nofollow");
    return body;
}

void browser_skip_unchanged(const struct visit *visit, struct http_reply *reply) {
    AUTO_FREE char *tag =
        xformat("\"%s\"", digest_hex(digest_of(reply->body.data, reply->body.length)).text);
    const char *known = http_header(visit->request, "if-none-match");
    if (known != NULL && strstr(known, tag) != NULL) /* A proxy that compresses adds "W/". */
        browser_begin_page(reply, 304);
    http_reply_header(reply, "ETag", tag);
}

void browser_redirect(struct http_reply *reply, const char *address) {
    browser_begin_page(reply, 303);
    http_reply_header(reply, "Location", address);
}
