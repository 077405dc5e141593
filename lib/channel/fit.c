/*
 * Limits apply to what is sent, escapes and all, so the only sure measure is the drawing itself:
 * draw, and if that is too much, allow less and draw again. Every part has a share of one figure,
 * so long parts shrink together and short ones stay whole.
 */
#include "channel/sheet.h"

#include "base/text.h"
#include "json/field.h"

enum {
    ROOMY = 16 * 1024,
    BRIEF = 1400,
    PLAIN = 200,
    WORTH_MORE_THAN_A_LONG_URL = 400,
    LEAST_WORTH_READING = 120,
    LAST_RESORT = 40,
    LONG_URL = 300,
    BRIEF_SECTIONS = 12,
    PLAIN_SECTIONS = 3,
};

/* Whoever made the card may have cut a step already, or shown none. */
static bool steps_are_whole(const json_t *card) {
    const json_t *sections = json_object_get(card, "sections");
    bool any = false;
    for (size_t i = 0; i < json_array_size(sections); i++) {
        const json_t *section = json_array_get(sections, i);
        if (!json_is_true(json_object_get(section, "verbatim")))
            continue;
        if (text_ends(field_text(section, "text"), SHEET_CUT) ||
            text_ends(field_text(section, "heading"), SHEET_CUT))
            return false;
        any = true;
    }
    return any;
}

/* Gives up the next thing. Returns false if nothing is left to give up. */
static bool allow_less(struct allowance *allowance, const struct allowance *full, bool long_url) {
    if (allowance->room <= WORTH_MORE_THAN_A_LONG_URL && allowance->url && long_url) {
        allowance->url = false;
        allowance->room = full->room;
    } else if (allowance->room > LEAST_WORTH_READING) {
        allowance->room -= allowance->room / 8;
    } else if (allowance->approve) {
        *allowance = *full;
    } else if (allowance->sections > 0) {
        allowance->sections = allowance->sections * 7 / 8;
    } else if (allowance->room > LAST_RESORT) {
        *allowance = (struct allowance){.room = LAST_RESORT};
    } else {
        return false;
    }
    return true;
}

static struct allowance full_allowance(const struct sheet_request *request) {
    const size_t sections = json_array_size(json_object_get(request->card, "sections"));
    const size_t most = request->plain   ? PLAIN_SECTIONS
                        : request->roomy ? sections
                                         : BRIEF_SECTIONS;
    return (struct allowance){.room = request->plain   ? PLAIN
                                      : request->roomy ? ROOMY
                                                       : BRIEF,
                              .sections = sections < most ? sections : most,
                              .url = !request->plain,
                              .buttons = !request->plain};
}

void sheet_fit(const struct sheet_request *request, sheet_drawer *draw, struct buffer *body) {
    const struct allowance full = full_allowance(request);
    const bool long_url = strlen(field_text(request->card, "url")) > LONG_URL;
    struct allowance allowance = full;
    allowance.approve =
        full.buttons && buttons_offer_approval(request->card) && steps_are_whole(request->card);
    for (;;) {
        AUTO(sheet_release) struct sheet sheet = {0};
        sheet_lay_out(&sheet, request, &allowance);
        buffer_clear(body);
        if (draw(&sheet, body) || !allow_less(&allowance, &full, long_url))
            return;
    }
}
