/* From one diagnostic, in a linter's own terms, to a finding. */
#pragma once

#include "finding/mapping.h"
#include "finding/reading.h"

enum item_origin {
    ITEM_OF_LINE,
    ITEM_OF_JSON,
    ITEM_OF_ERRORS, /* Something that the linter could not look at. */
};

/* Adds the finding, unless its level is "none". Returns false if the item has no message. */
bool item_take(const struct reading *reading, const struct nesting *item, enum item_origin origin,
               struct check_result *result);
