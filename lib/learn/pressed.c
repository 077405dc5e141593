#include "learn/pressed.h"

#include "learn/draft.h"
#include "learn/suggestion.h"
#include "press/offer.h"
#include "press/press.h"

static bool act(void *state, const json_t *press, struct loop *loop, struct error *error) {
    static const struct {
        const char *action;
        bool (*act)(const struct reviser *, const char *, const char *, struct error *);
    } effects[] = {{"accept-suggestion", suggestion_accept},
                   {"drop-suggestion", suggestion_drop},
                   {"save-draft", draft_save},
                   {"drop-draft", draft_drop}};
    json_auto_t *records = json_array();
    struct reviser reviser = *(const struct reviser *)state;
    reviser.actor = field_text(press, "actor");
    reviser.press = press;
    reviser.records = records;
    for (size_t i = 0; i < COUNT(effects); i++) {
        if (!field_is(press, "action", effects[i].action))
            continue;
        if (effects[i].act(&reviser, field_text(press, "target"), field_text(press, "digest"),
                           error)) {
            loop_print(loop, json_array_get(records, 0));
            return true;
        }
        if (error->status == EX_NOINPUT || error->status == EX_DATAERR ||
            error->status == EX_CANTCREAT)
            error->status = EX_NOPERM;
        return false;
    }
    return true;
}

bool learn_take_press(struct ledger *ledger, const struct config *config, const struct record *line,
                      struct loop *loop, struct error *error) {
    return offers_prepare(ledger, error) &&
           press_take(ledger, line, LEARN_ACTIONS, act,
                      &(struct reviser){.ledger = ledger, .config = config}, loop, error);
}
