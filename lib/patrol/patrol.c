#include "patrol/patrol.h"

#include "base/text.h"
#include "base/utf8.h"
#include "patrol/rounds.h"
#include "json/field.h"

#define PATROL_NAME "patrol"
#define NOTHING_FOUND "nothing found"
#define LONGEST_SPELL (6 * HOUR)

enum { TITLE_LIMIT = 120 };

static const struct {
    const char *name;
    patrol_round *walk;
} rounds[] = {{"health", patrol_health}, {"nightly", patrol_nightly}, {"noise", patrol_noise}};

/*
 * A sender chooses its labels, and an operator may call a source anything. But all that came
 * through the door has a receipt, or was raised by the judge, and no payload can undo either.
 */
static bool is_brief(const json_t *event) {
    return field_is(event, "source", PATROL_NAME) && json_object_get(event, "receipt") == NULL &&
           json_object_get(event, "raised") == NULL;
}

bool patrol_walk(struct inquiry *inquiry, bool *walked, struct error *error) {
    const json_t *labels = json_object_get(inquiry->event, "labels");
    size_t i = 0;
    while (i < COUNT(rounds) && !field_is(labels, PATROL_NAME, rounds[i].name))
        i++;
    *walked = i < COUNT(rounds) && is_brief(inquiry->event);
    if (!*walked)
        return true;
    bool found = false;
    inquiry->runbook = PATROL_NAME;
    inquiry_wait(inquiry, "the patrol's figures");
    if (!rounds[i].walk(inquiry, &found, error))
        return false;
    if (!found)
        field_set_text(inquiry->details, "held", NOTHING_FOUND);
    return ledger_commit(inquiry->ledger, error);
}

bool patrol_found_nothing(const struct inquiry *inquiry) {
    return field_is(inquiry->details, "held", NOTHING_FOUND);
}

bool patrol_record(struct inquiry *inquiry, const char *name, const char *shows,
                   const struct buffer *figures, struct error *error) {
    AUTO_LIST argv = {0};
    list_add(&argv, "ledger");
    list_add(&argv, name);
    const struct process_result result = {.started = true, .output = *figures};
    return inquiry_record_call(inquiry, name, shows, &argv, &result, error);
}

const char *patrol_doubt(const struct habit *habit) {
    if (habit->opinion == OPINION_USEFUL)
        return "a person ruled it useful";
    const bool unruled = habit->opinion == OPINION_NONE;
    if (unruled && habit->attended)
        return "someone has acked or fixed it";
    for (size_t i = 0; i < habit->count; i++) {
        const struct episode *episode = &habit->episodes[i];
        if (unruled && (episode->level == LEVEL_CRITICAL || episode->importance == LEVEL_CRITICAL))
            return "it has been critical";
        if (episode->state != EPISODE_RECOVERED ||
            episode->closed_at - episode->opened_at > LONGEST_SPELL)
            return "it has not always ended soon, and by itself";
    }
    return NULL;
}

char *patrol_title(const struct habit *habit) {
    const char *title = field_text(habit->firing, "title");
    AUTO_FREE char *cut = xstrndup(title, utf8_fit(title, strlen(title), TITLE_LIMIT));
    struct buffer visible = {0};
    text_add_visible(&visible, cut);
    return buffer_detach(&visible);
}

bool patrol_infer_noise(struct inquiry *inquiry, const struct habit *habit, const char *reason,
                        struct error *error) {
    if (habit->opinion != OPINION_NONE)
        return true;
    AUTO_FREE char *title = patrol_title(habit);
    tree_append(inquiry->inferred,
                "\"%s\" is filed as noise, by inference, which hides nothing. To overrule that: "
                "hook-judge rule %s useful",
                title, habit->episodes[0].id.text);
    return habit_infer_noise(inquiry->ledger, habit, PATROL_NAME, reason, error) &&
           ledger_commit(inquiry->ledger, error);
}
