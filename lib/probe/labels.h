/* A runbook's [value] sections: from the alert into the values that values.h describes. */
#pragma once

#include "probe/inquiry.h"

/*
 * Returns whether the alert gave the value. One that is unfit is passed over if the section is
 * optional, and otherwise settles the inquiry.
 */
bool labels_take(struct inquiry *inquiry, const struct config_section *section, json_t *values);

/* For a value that the alert did not give: says so, and takes the default if there is one. */
void labels_take_default(struct inquiry *inquiry, const struct config_section *section,
                         json_t *values);

/* Sets VALUES_READ. */
void labels_take_readable(const struct inquiry *inquiry, json_t *values);
