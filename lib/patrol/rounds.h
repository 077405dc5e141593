/* The patrols that need no model, and what they share. For lib/patrol alone. */
#pragma once

#include "judge/habit.h"
#include "probe/inquiry.h"

/* Records its calls, concludes, and says whether it found anything that a person should hear of. */
typedef bool patrol_round(struct inquiry *inquiry, bool *found, struct error *error);

patrol_round patrol_health, patrol_nightly, patrol_noise;

/* Records what was worked out from the ledger as a call, and as an observation. */
bool patrol_record(struct inquiry *inquiry, const char *name, const char *shows,
                   const struct buffer *figures, struct error *error);

/* NULL if nothing suggests that a habit matters to anyone; otherwise what does. */
const char *patrol_doubt(const struct habit *habit);

/* Where no person ever ruled on the habit, files an inferred ruling and says so in the report. */
bool patrol_infer_noise(struct inquiry *inquiry, const struct habit *habit, const char *reason,
                        struct error *error);

/* Its title, cut short and fit for one line. The caller frees it. */
char *patrol_title(const struct habit *habit);
