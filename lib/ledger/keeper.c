#include "ledger/keeper.h"

#include "base/text.h"
#include "ledger/cursor.h"
#include "ledger/spool.h"
#include "ledger/store.h"
#include "record/loop.h"

/* These grant power, so they count only as the program that made them stored them. */
#define GUARDED_KINDS "press proposal approval prune"

struct keeper {
    struct ledger *ledger;
    const struct keeper_options *options;
    const char *config;
    bool saw_last_mark;
    int64_t spool_due;
};

static bool keep_record(void *state, const struct record *record, struct loop *loop,
                        struct error *error) {
    (void)loop;
    struct keeper *keeper = state;
    int64_t position; /* Nearly every line is stored already; looking first spares the turn. */
    if (!store_position(keeper->ledger, record->id.text, &position, error))
        return false;
    if (position == 0 && text_among(record->kind, GUARDED_KINDS))
        return fail(error, EX_DATAERR, "a new %s is not accepted from stdin", record->kind);
    return position > 0 || store_record(keeper->ledger, record, error);
}

static bool take_mark(void *state, const struct record *mark, struct loop *loop,
                      struct error *error) {
    (void)loop;
    struct keeper *keeper = state;
    keeper->saw_last_mark = node_is(node_get(mark->root, "last"), NODE_TRUE);
    if (keeper->options->no_cursor)
        return true;
    return cursor_follow_mark(keeper->ledger, mark, keeper->config, error) &&
           (keeper->options->at_mark == NULL ||
            keeper->options->at_mark(keeper->ledger, keeper->saw_last_mark, error));
}

/* A pipeline that follows never starts again, but its marks bring it here each second. */
static void take_in_spool(struct keeper *keeper) {
    if (clock_elapsed() < keeper->spool_due)
        return;
    const bool is_taken = spool_catch_up(ledger_folder(keeper->ledger));
    keeper->spool_due = clock_elapsed() + (is_taken ? SECOND : MINUTE);
}

static bool commit(void *state, struct error *error) {
    struct keeper *keeper = state;
    if (!ledger_commit(keeper->ledger, error))
        return false;
    take_in_spool(keeper);
    return true;
}

bool keeper_run(const struct config *config, const struct keeper_options *options,
                struct error *error) {
    static const struct filter_step steps[] = {
        {.kind = "mark", .handle = take_mark}, {.kind = "*", .handle = keep_record}, {0}};
    AUTO_LEDGER *ledger = NULL;
    if (!ledger_open(&ledger, config->state, LEDGER_CREATE, LEDGER_PATIENCE, error))
        return false;
    struct keeper keeper = {.ledger = ledger, .options = options, .config = config->path};
    take_in_spool(&keeper);
    const bool clean =
        loop_run(&(struct filter){.state = &keeper, .steps = steps, .commit = commit}, error);
    if ((clean || error->status == EX_DATAERR) && options->expect_mark && !keeper.saw_last_mark)
        return fail(error, EX_TEMPFAIL,
                    "the feed's last mark never arrived; the next run takes up what is unfinished");
    return clean;
}
