/* Writes TOON 4.4, a spelling of JSON's values that costs a model fewer tokens. */
#pragma once

#include "json/field.h"

struct toon_style {
    char delimiter; /* A comma, a tab or a bar. */
    int indent;     /* Spaces for each level. */
};

#define TOON_USUAL ((struct toon_style){.delimiter = ',', .indent = 2})

/* Adds a document, which has no final newline. An empty object adds nothing. */
void toon_write(struct buffer *out, const json_t *tree, struct toon_style style);
