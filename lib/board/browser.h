/* What keeps one browser's session its own: the cookie, and where a form may come from. */
#pragma once

#include "board/visit.h"

/* Adds the session's secret from the request's cookies, if it has one. */
void browser_read_session(const struct http_request *request, struct buffer *session);

/* Gives the browser a session for that long; "" for no time takes it away. */
void browser_set_session(const struct visit *visit, const char *session, int64_t life,
                         struct http_reply *reply);

/* False if the browser says that another site made this request. */
bool browser_is_at_home(const struct visit *visit);

/* Whether the form came from a page of this session. */
bool browser_has_form_key(const struct visit *visit);

/* Starts the reply afresh as a page that loads only our files, and is not cached or framed. */
struct buffer *browser_begin_page(struct http_reply *reply, int status);

/* Tags a finished page, and makes it a 304 if the browser has that one: most updates find no news.
 */
void browser_skip_unchanged(const struct visit *visit, struct http_reply *reply);

/* address is relative, and already percent-encoded. */
void browser_redirect(struct http_reply *reply, const char *address);
