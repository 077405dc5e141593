/* What a model server's error means for the next attempt. */
#pragma once

#include "client/client.h"
#include "model/model.h"

enum remedy {
    REMEDY_NONE,  /* No retry cures it: the key, the money, the model's name. */
    REMEDY_WAIT,  /* The same request may work later. */
    REMEDY_ADAPT, /* The server does not take this manner; the one now in *manner may do. */
};

struct refusal {
    enum remedy remedy;
    int64_t wait; /* What the server asked for, or 0. */
    char *reason; /* The caller frees it. It quotes the server, so redact it. */
};

struct refusal refusal_read(const struct model *model, const struct reply *reply,
                            struct manner *manner);
