#include "notify/display.h"

#include "base/text.h"
#include "json/field.h"

static void add_line(struct buffer *out, const char *indent, char *line) {
    text_add_indented(out, indent, line);
    free_pointer(&line);
}

void display_notification(struct buffer *out, const json_t *record) {
    const char *channel = field_text(record, "channel"), *kind = field_text(record, "card_kind"),
               *state = field_text(record, "state"), *error = field_text(record, "error");
    if (field_is(record, "kind", "preview")) {
        add_line(out, "", xformat("%s would get this %s:", channel, kind));
        text_add_indented(out, "    ", field_text(record, "body"));
        buffer_add_byte(out, '\n');
    } else if (field_is(record, "kind", "letter")) {
        AUTO_BUFFER title = {0};
        text_add_visible(&title, field_text(record, "title"));
        add_line(out, "",
                 xformat("%s  %-7s  %s for %s: %s", field_text(record, "id"), state, kind, channel,
                         buffer_text(&title)));
        const char *retry_at = field_text(record, "retry_at");
        add_line(out, "    ",
                 xformat("queued %s%s%s%s%s", field_text(record, "at"), *error != '\0' ? "; " : "",
                         error, *retry_at != '\0' ? "; next try " : "", retry_at));
    } else if (*error != '\0') {
        add_line(out, "", xformat("%s: %s failed: %s", channel, kind, error));
    } else if (text_is(state, "sent")) {
        add_line(out, "", xformat("%s: %s sent", channel, kind));
    }
}
