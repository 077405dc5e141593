/*
 * Keeps credentials out of the parts of a payload that are copied with no mapping to choose them.
 * Nobody asked for those parts, so a doubtful name is enough to blank one; redact.h, which treats
 * evidence, must be surer.
 */
#pragma once

#include "json/scan.h"

/* Adds text less the passwords in its URLs and the values of words like token= and "secret":. */
void secret_add_text(struct buffer *out, const char *text, size_t length);

/* Adds a value as compact JSON, with its strings treated so and its secret members blanked. */
void secret_add_json(struct buffer *out, const struct node *node);

/* Whether text is plain prose, with no structure in which a secret could go unnoticed. */
bool secret_free_prose(const char *text, size_t length);
