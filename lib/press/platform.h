/* The chat platforms that call back when a button is pressed. Each is one file and one row. */
#pragma once

#include "base/buffer.h"
#include "record/id.h"

#include <jansson.h>

#define PRESS_PATH "/press/" /* Then a platform's name, or a token. */

/* What a platform says of one press. The strings lie in message. */
struct callback {
    json_t *message;
    const char *token; /* "" if this is no press of a button that calls back. */
    struct id user;    /* The platform's own id, which a person cannot choose or change. */
    const char *user_name;
    const char *delivery; /* Stays the same when the platform sends it again. */
};

struct platform {
    const char *name; /* Also the type of its channels, and what its actors begin with. */

    /* A scheme of door/auth.h, and its header. With no scheme, a proof follows the token. */
    const char *scheme;
    const char *header;

    /* Leaves message NULL if the body is not in the platform's form. */
    void (*read)(const struct buffer *body, struct callback *callback);

    /* A new reference to the reply that shows text to the person. NULL where no reply can. */
    json_t *(*answer)(const struct callback *callback, const char *text, bool refused);
};

extern const struct platform mattermost_platform;
extern const struct platform slack_platform;
extern const struct platform telegram_platform;

/* NULL if there is none. */
const struct platform *platform_find(const char *name);

/* Whether an actor's platform shows nothing of the door's reply, so that a card must answer. */
bool platform_is_mute(const char *actor);

/*
 * For a platform that proves nothing itself: what follows the token, in a place that its users are
 * not shown. It is good for that token alone, and does not give the secret away.
 */
struct id platform_proof(const char *secret, const char *token);
