/* Hands one message to a mail server. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

#include <stdint.h>

/* Whether an smtp: address must turn to TLS. An smtps: one starts in it. */
enum smtp_tls { SMTP_TLS_UNLESS_LOCAL, SMTP_TLS_ALWAYS, SMTP_TLS_NEVER };

struct smtp_request {
    const char *url; /* With no scheme, it is smtps on port 465 and smtp on any other. */
    enum smtp_tls tls;
    const char *user; /* NULL for no login. */
    const char *password;
    const char *from;
    const struct list *recipients;
    const struct buffer *message; /* Its lines end in CRLF. */
    int64_t timeout;
};

struct smtp_result {
    long code;           /* Of the server's last refusal; 0 if it made none. */
    char said[256];      /* That line. */
    const char *failure; /* Never holds the URL. */
};

/* True if the server took it for at least one recipient. */
bool smtp_send(const struct smtp_request *request, struct smtp_result *result);
