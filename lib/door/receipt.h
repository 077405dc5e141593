/* The record of one request that was let in. */
#pragma once

#include "base/digest.h"
#include "door/source.h"
#include "http/request.h"
#include "record/id.h"

struct receipt {
    struct id id;
    struct buffer line;
    bool has_delivery;      /* The sender gave an id that it keeps when it sends again. */
    struct digest delivery; /* Of that id, the source and the body. */
    bool is_resend;         /* Set on storing; id is then that of the first receipt. */
};

/* The caller releases the line. */
struct receipt receipt_make(const struct source *source, const struct http_request *request);

/* The same for a sign of life, whose body is not kept. */
struct receipt receipt_of_beat(const struct source *source, const char *name);
