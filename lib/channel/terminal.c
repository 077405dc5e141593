/*
 * Cards on stderr. Only our own words start at the margin, so no alert can forge a card or a
 * command.
 */
#include "channel/type.h"

#include "base/file.h"
#include "base/terminal.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { TEXT_WIDTH = 94 };

static const char *colour_of(const json_t *card) {
    static const struct {
        const char *tone;
        const char *code;
    } colours[] = {{"urgent", "1;31"}, {"warning", "1;33"}, {"good", "1;32"}};
    if (!terminal_takes_colour(STDERR_FILENO))
        return NULL;
    for (size_t i = 0; i < COUNT(colours); i++) {
        if (field_is(card, "tone", colours[i].tone))
            return colours[i].code;
    }
    return "1;36";
}

static void add_heading(const json_t *card, struct buffer *body) {
    const char *colour = colour_of(card);
    if (colour != NULL)
        buffer_printf(body, "\033[%sm", colour);
    AUTO_FREE char *heading = xstrdup(field_text(card, "heading"));
    for (char *letter = heading; *letter != '\0'; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    text_add_visible(body, heading);
    buffer_add_text(body, colour != NULL ? "\033[0m  " : "  ");
    text_add_visible(body, field_text(card, "title"));
    buffer_add_byte(body, '\n');
}

static void add_labels(const json_t *card, struct buffer *body) {
    AUTO_BUFFER line = {0};
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(card, "labels"), name, value) {
        buffer_printf(&line, "%s%s=%s", line.length > 0 ? " " : "", name, json_string_value(value));
    }
    text_add_wrapped(body, "  ", buffer_text(&line), TEXT_WIDTH);
}

static bool draw(const struct sheet *sheet, struct buffer *body) {
    const json_t *card = sheet->request->card;
    add_heading(card, body);
    text_add_wrapped(body, "  ", field_text(card, "text"), TEXT_WIDTH);
    const json_t *sections = json_object_get(card, "sections");
    for (size_t i = 0; i < json_array_size(sections); i++) {
        const json_t *section = json_array_get(sections, i);
        const bool verbatim = json_is_true(json_object_get(section, "verbatim"));
        AUTO_FREE char *heading = xformat("%s:", field_text(section, "heading"));
        text_add_indented(body, "  ", heading);
        text_add_wrapped(body, "    ", field_text(section, "text"),
                         verbatim ? SIZE_MAX : TEXT_WIDTH);
    }
    /* An ending may come hours later, and many hosts' alerts may share its title. */
    if (text_among(field_text(card, "kind"), "verdict reminder escalation recovery expiry"))
        add_labels(card, body);
    if (text_among(field_text(card, "kind"), "verdict reminder escalation"))
        text_add_indented(body, "  ", field_text(card, "url"));
    text_add_wrapped(body, "  ", field_text(card, "note"), TEXT_WIDTH);
    AUTO_LIST commands = {0};
    sheet_commands(card, &commands);
    for (size_t i = 0; i < commands.count; i++)
        text_add_indented(body, "$ ", commands.items[i]);
    buffer_add_byte(body, '\n');
    return true;
}

static void send(struct parcel *parcel) {
    struct sending *sending = parcel->sending;
    if (write_fully(STDERR_FILENO, sending->body.data, sending->body.length))
        return;
    sending->outcome = SEND_CHANNEL_FAILED;
    error_set(&sending->error, EX_IOERR, "stderr: %s", strerror(errno));
}

const struct channel_type terminal_channel = {.name = "terminal", .draw = draw, .send = send};
