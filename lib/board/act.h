/*
 * What a form can ask for. The board only stores a press, and the pipeline acts on it and decides
 * again; it is vetted here so that the person hears at once.
 */
#pragma once

#include "board/visit.h"

/*
 * Stores the form's press in the open batch, and gives its id. A press that is refused is stored as
 * such, and refusal says why. A form that makes no sense fails with EX_USAGE, and stores nothing.
 */
bool act_store(const struct visit *visit, struct id *press, struct buffer *refusal,
               struct error *error);

/* Sets the page's "notice" to what has become of a press of this person's. */
bool act_tell_outcome(const struct visit *visit, const char *press, struct error *error);

/* Sets it to a tone (good, bad or wait) and a sentence. */
void act_set_notice(const struct visit *visit, const char *tone, const char *text);
