/* One request to a channel, and all that follows from its outcome. */
#pragma once

#include "notify/breaker.h"

/* Both keep the breaker up to date, and leave nothing uncommitted. */
bool attempt_letter(struct round *round, struct breaker *breaker, const struct letter *letter,
                    struct error *error);

/* Tries the digest of the group whose first folded letter is given. One alone goes as itself. */
bool attempt_digest(struct round *round, struct breaker *breaker, const struct letter *first,
                    struct error *error);
