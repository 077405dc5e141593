/*
 * The board's pages are HTML with tags, filled from a JSON tree. No tag writes a value unescaped,
 * so nothing that is stored can become markup. A value belongs in an element's content or in a
 * quoted attribute; in an address it goes through the phrase "url".
 *
 *   {{define NAME}}           begins a template, which lasts until the next
 *   {{PATH}} {{PATH PHRASE}}  a value, as it is or in the words of a phrase (see phrase.h)
 *   {{if PATH}}               unless it is absent, null, false, 0 or empty
 *   {{if PATH is WORD ...}}   if it is one of the words
 *   {{unless ...}}            the opposite of either
 *   {{with PATH}}             as "if", and paths then start from that value
 *   {{each PATH}}             for each item of an array, or each {key, value} of an object
 *   {{else}} {{end}}          for those four
 *   {{use NAME}}              another template
 *
 * A path is members with dots between. It starts from the current value, which is ".", or after
 * "@" from the root. It never falls back on an outer value, so a record cannot pose as the page.
 */
#pragma once

#include "base/buffer.h"

#include <jansson.h>

void template_render(struct buffer *out, const char *name, const json_t *root);
