/* How an episode that has recovered ran, seen from one of its fixes. */
#pragma once

#include "judge/episode.h"

enum course {
    COURSE_ENDED_AFTER,  /* It ended after the fix began, and stayed so. */
    COURSE_ENDED_BEFORE, /* Its last recovery came, or says that it ended, before the fix began. */
    COURSE_CAME_BACK,    /* It was flapping, and began to fire again after the fix. */
    COURSE_OVERTAKEN     /* Another fix began between this one and the recovery. */
};

bool course_trace(struct ledger *ledger, const struct episode *episode, const char *proposal,
                  enum course *course, struct error *error);
