/* The inbox, an episode's story, and silences. */
#include "board/page.h"

#include "base/text.h"
#include "board/act.h"
#include "channel/button.h"
#include "config/matcher.h"
#include "judge/judged.h"
#include "judge/silence.h"
#include "ledger/store.h"
#include "view/trace.h"
#include "view/why.h"

enum { INBOX_ROWS = 30, MOST_MATCHES_SHOWN = 20 };

/* A phone has room for the words of one stage: the last that asks for attention, or the last. */
static void choose_headline(json_t *row) {
    json_t *stage, *chosen = NULL;
    bool urgent = false;
    size_t i;
    json_array_foreach (json_object_get(row, "stages"), i, stage) {
        const bool asks = text_among(field_text(stage, "tone"), "waiting busy");
        if (asks || (!urgent && !field_is(stage, "tone", "none")))
            chosen = stage;
        urgent = urgent || asks;
    }
    if (chosen != NULL)
        json_object_set(row, "headline", chosen);
}

bool page_inbox(const struct visit *visit, struct error *error) {
    const struct board_query query = {.filter =
                                          field_is(visit->query, "show", "waiting") ? BOARD_WAITING
                                          : field_is(visit->query, "show", "open")  ? BOARD_OPEN
                                                                                    : BOARD_ALL,
                                      .before = page_before(visit),
                                      .limit = INBOX_ROWS};
    json_auto_t *board = NULL;
    json_t *row;
    size_t i;
    if (!page_view_board(visit, &query, &board, error))
        return false;
    json_array_foreach (json_object_get(board, "rows"), i, row)
        choose_headline(row);
    json_object_set(visit->page, "board", board);
    return true;
}

static bool add_record(const struct visit *visit, const json_t *row, const char *kind,
                       struct error *error) {
    json_t *record = NULL;
    const bool loaded = store_load(visit->ledger, kind, field_text(row, kind), &record, error);
    if (record != NULL)
        json_object_set_new(visit->page, kind, record);
    return loaded;
}

/* An id that was never judged has a story, but no gates. */
static bool add_why(const struct visit *visit, const char *id, struct error *error) {
    json_auto_t *answers = NULL;
    if (!view_why(visit->ledger, visit->config, id, &answers, error))
        return error->status == EX_NOINPUT;
    json_object_set(visit->page, "why", json_array_get(answers, 0));
    return true;
}

static bool add_episode(const struct visit *visit, const json_t *row, struct error *error) {
    AUTO_FREE char *link = link_checked(field_text(row, "url"));
    json_auto_t *fix = NULL;
    struct episode episode;
    if (!episode_load(visit->ledger, field_text(row, "id"), &episode, error) ||
        !page_load_fix(visit, field_text(row, "proposal"), &fix, error))
        return false;
    field_copy(visit->page, row, "title");
    field_set_text(visit->page, "link", link);
    json_object_set_new(visit->page, "open", json_boolean(episode.state == EPISODE_OPEN));
    json_object_set_new(visit->page, "acked", json_boolean(episode.acked));
    if (fix != NULL)
        json_object_set(visit->page, "fix", fix);
    return add_record(visit, row, "event", error) && add_record(visit, row, "report", error) &&
           add_why(visit, field_text(row, "id"), error);
}

bool page_episode(const struct visit *visit, struct error *error) {
    json_auto_t *story = NULL;
    if (!view_story(visit->ledger, visit->config, field_text(visit->query, "id"), &story, error))
        return false;
    json_object_set(visit->page, "story", story);
    const json_t *row = json_object_get(story, "episode");
    return !json_is_object(row) || add_episode(visit, row, error);
}

struct preview {
    struct matchers matchers;
    json_t *shown;
    int64_t count;
};

static bool try_episode(void *context, struct episode *episode, const json_t *firing,
                        struct error *error) {
    (void)episode;
    (void)error;
    struct preview *preview = context;
    if (matchers_hold(&preview->matchers, firing) && preview->count++ < MOST_MATCHES_SHOWN)
        json_array_append_new(preview->shown, tree_string(field_text(firing, "title")));
    return true;
}

static bool add_preview(const struct visit *visit, struct error *error) {
    const char *matchers = field_text(visit->form, "matchers");
    if (!silence_check_matchers(matchers, error)) {
        act_set_notice(visit, "bad", error->message);
        return true;
    }
    struct preview preview = {.shown = json_array()};
    json_t *told = visit_object(visit, "preview");
    json_object_set_new(told, "titles", preview.shown);
    const bool tried = matchers_add(&preview.matchers, matchers, error) &&
                       judged_each_open(visit->ledger, try_episode, &preview, error);
    field_set_integer(told, "count", preview.count);
    matchers_release(&preview.matchers);
    return tried;
}

bool page_silences(const struct visit *visit, struct error *error) {
    return silences_list(visit->ledger, visit_array(visit, "silences"), error) &&
           silences_list_windows(visit->config, visit_array(visit, "windows"), error) &&
           (!field_is(visit->form, "action", "preview") || add_preview(visit, error));
}
