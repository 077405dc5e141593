/* Gives an event its episode, its gates and its verdict, and stores it. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"
#include "record/record.h"

struct judge {
    struct ledger *ledger;
    int64_t expiry;
};

bool judge_start(struct judge *judge, struct ledger *ledger, const struct config *config,
                 struct error *error);

/* Adds the finished event's line. An id that was judged before gets the line it got then. */
bool judge_event(struct judge *judge, const struct record *event, struct buffer *line,
                 struct error *error);
