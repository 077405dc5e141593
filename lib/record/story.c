#include "record/story.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/utf8.h"
#include "json/field.h"

#include <stdio.h>

#define INDENT "                        "
#define BRIEF_INDENT "          "

enum { BRIEF_LENGTH = 200, USUAL_WIDTH = 80 };

static void add_brief(const struct buffer *told, size_t width, struct buffer *out) {
    const size_t length = strcspn(buffer_text(told), "\n");
    const size_t kept = utf8_fit(buffer_text(told), length, BRIEF_LENGTH);
    AUTO_FREE char *line =
        xformat("%.*s%s", (int)kept, buffer_text(told), kept < length ? "..." : "");
    text_add_wrapped(out, BRIEF_INDENT, line, width - strlen(BRIEF_INDENT));
}

struct time_text story_clock(struct story *story, const json_t *record, struct buffer *out) {
    int64_t at = 0;
    time_parse(field_text(record, "at"), &at);
    const struct time_text when = time_format(at);
    if (*story->day == '\0' || !text_starts(when.text, story->day)) {
        snprintf(story->day, sizeof story->day, "%.10s", when.text);
        buffer_printf(out, "%s (UTC)\n", story->day);
    }
    struct time_text clock;
    snprintf(clock.text, sizeof clock.text, "%.8s", when.text + strlen("2000-01-01T"));
    return clock;
}

void story_tell(struct story *story, const json_t *record, struct buffer *out) {
    const size_t width = story->width > 0 ? story->width : USUAL_WIDTH;
    AUTO_BUFFER told = {0};
    story_describe(record, &told);
    AUTO_FREE char *lead =
        xformat("%s  %-12s  %s", story_clock(story, record, out).text, field_text(record, "kind"),
                story->brief ? field_text(record, "id") : "");
    text_add_visible(out, lead);
    if (story->brief) {
        buffer_add_byte(out, '\n');
        add_brief(&told, width, out);
        return;
    }
    AUTO_BUFFER rows = {0};
    text_add_wrapped(&rows, INDENT, told.data, width - strlen(INDENT));
    buffer_add_text(out, rows.data + strlen(INDENT));
}
