/* hook-ledger as a filter: it stores what is not stored yet, and lets marks move their cursors. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"

struct keeper_options {
    bool expect_mark; /* Fail with EX_TEMPFAIL unless the feed's last mark arrives. */
    bool no_cursor;   /* Marks do nothing. */

    /* Called once a mark has been followed; may be NULL. */
    bool (*at_mark)(struct ledger *ledger, bool is_last, struct error *error);
};

bool keeper_run(const struct config *config, const struct keeper_options *options,
                struct error *error);
