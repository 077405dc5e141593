/* Runs in words, for a terminal. Everything that came from outside is made safe here. */
#pragma once

#include "base/buffer.h"
#include "run/dossier.h"

void display_run_row(struct buffer *out, const struct dossier *dossier);

/* The report, any proposal and the bill; with a waterfall, also every call, in its place in time.
 */
void display_run(struct buffer *out, const struct dossier *dossier, bool waterfall);

/* One line about a call that has just ended, no wider than given. */
void display_call(struct buffer *out, const json_t *call, size_t width);

/* The first line of text, made safe and cut to a width. */
void display_clipped(struct buffer *out, const char *text, size_t width);
