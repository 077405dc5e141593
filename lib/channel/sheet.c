#include "channel/sheet.h"

#include "base/text.h"
#include "base/utf8.h"
#include "json/field.h"

#include <ctype.h>
#include <stdlib.h>

enum { HEADING_ROOM = 40, LINE_ROOM = 320, COMMAND_LIMIT = 400, MOST_COMMANDS = 6 };

static const struct {
    const char *name;
    const char *sign;
    unsigned colour;
} tones[] = {
    [TONE_PLAIN] = {"plain", "🔵", 0x3B82C4},
    [TONE_GOOD] = {"good", "✅", 0x2EA05B},
    [TONE_WARNING] = {"warning", "🟠", 0xE8912D},
    [TONE_URGENT] = {"urgent", "🔴", 0xD93636},
};

/* The labels that say where, which go first. */
static const char *const place_labels[] = {"host",      "instance", "service", "pod",
                                           "namespace", "cluster",  "env",     "environment"};

size_t sheet_units(const char *text) {
    size_t units = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++)
        units += (size_t)((*at & 0xC0) != 0x80) + (*at >= 0xF0);
    return units;
}

static size_t least(size_t one, size_t other) {
    return one < other ? one : other;
}

/* Ends between lines or words, if that costs little. */
static char *cut(struct buffer *text, size_t room) {
    if (text->length <= room)
        return buffer_detach(text);
    size_t kept = utf8_fit(text->data, text->length, room);
    const char *gap = memrchr(text->data, '\n', kept);
    if (gap == NULL || (size_t)(gap - text->data) < kept - kept / 4)
        gap = memrchr(text->data, ' ', kept);
    if (gap != NULL && (size_t)(gap - text->data) >= kept - kept / 4)
        kept = (size_t)(gap - text->data);
    buffer_cut(text, kept);
    buffer_add_text(text, SHEET_CUT);
    return buffer_detach(text);
}

/* A chat's bubble has no room for more than one blank line, and platforms refuse blank text. */
static char *lines_within(const char *text, size_t room, bool keep_indent) {
    AUTO_BUFFER visible = {0};
    AUTO_BUFFER tidy = {0};
    const size_t length = strlen(text);
    const size_t looked_at = room < length / 2 ? utf8_fit(text, length, 2 * room) : length;
    AUTO_FREE char *start = xstrndup(text, looked_at);
    text_add_indented(&visible, "", start);
    const char *gap = "";
    for (char *line = visible.data, *end; line != NULL && (end = strchr(line, '\n')) != NULL;
         line = end + 1) {
        *end = '\0';
        const char *trimmed = text_trim(line);
        if (*trimmed != '\0')
            buffer_printf(&tidy, "%s%s", gap, keep_indent ? line : trimmed);
        gap = tidy.length == 0 ? "" : *trimmed != '\0' ? "\n" : "\n\n";
    }
    if (looked_at < length && tidy.length <= room) /* Blank space hid the rest. */
        buffer_add_text(&tidy, SHEET_CUT);
    return cut(&tidy, room);
}

static char *line_within(const char *text, size_t room) {
    char *line = lines_within(text, room, false);
    for (char *at = line; (at = strchr(at, '\n')) != NULL;)
        *at = ' ';
    return line;
}

/* Takes heading and text, to free. */
static void add_part(struct sheet *sheet, enum part_role role, char *heading, char *text) {
    if (*heading == '\0' && *text == '\0') {
        free(heading);
        free(text);
        return;
    }
    sheet->parts = xresize(sheet->parts, sheet->count + 1, sizeof *sheet->parts);
    sheet->parts[sheet->count++] = (struct part){role, heading, text};
}

static void add_untitled(struct sheet *sheet, enum part_role role, const char *text, size_t room) {
    add_part(sheet, role, xstrdup(""),
             role == PART_ASIDE ? line_within(text, room) : lines_within(text, room, false));
}

static bool is_verbatim(const json_t *section) {
    return json_is_true(json_object_get(section, "verbatim"));
}

static bool is_summary(const json_t *section) {
    return field_is(section, "heading", "Summary") && !is_verbatim(section);
}

static void add_section(struct sheet *sheet, const json_t *section,
                        const struct allowance *allowance) {
    const bool verbatim = is_verbatim(section), whole = verbatim && allowance->approve;
    add_part(
        sheet, verbatim ? PART_VERBATIM : PART_PROSE,
        line_within(field_text(section, "heading"),
                    whole ? SIZE_MAX : least(allowance->room, LINE_ROOM)),
        lines_within(field_text(section, "text"), whole ? SIZE_MAX : allowance->room, verbatim));
}

/* Evidence gives way to what was concluded from it; steps and their risks go from the end. */
static void add_sections(struct sheet *sheet, const struct allowance *allowance) {
    const json_t *sections = json_object_get(sheet->card, "sections");
    const size_t count = json_array_size(sections);
    const size_t most = allowance->approve ? count : allowance->sections;
    const bool prose_first = field_is(sheet->card, "kind", "report");
    size_t favoured = 0, shown = 0, omitted = 0;
    for (size_t i = 0; i < count && prose_first; i++)
        favoured += !is_verbatim(json_array_get(sections, i));
    for (size_t i = 0; i < count; i++) {
        const json_t *section = json_array_get(sections, i);
        const bool is_favoured = prose_first && !is_verbatim(section);
        favoured -= is_favoured;
        if (is_summary(section))
            continue;
        if (shown + (is_favoured ? 0 : favoured) < most) {
            add_section(sheet, section, allowance);
            shown++;
        } else {
            omitted++;
        }
    }
    if (omitted > 0)
        add_part(
            sheet, PART_ASIDE, xstrdup(""),
            xformat("The ledger has %zu more part%s.", omitted, text_plural((int64_t)omitted)));
}

static void add_conclusion(struct sheet *sheet, size_t room) {
    const json_t *sections = json_object_get(sheet->card, "sections");
    for (size_t i = 0; i < json_array_size(sections); i++) {
        if (is_summary(json_array_get(sections, i)))
            add_untitled(sheet, PART_PROSE, field_text(json_array_get(sections, i), "text"), room);
    }
    add_untitled(sheet, PART_PROSE, field_text(sheet->card, "text"), 2 * room);
}

static void add_label(struct buffer *line, const char *name, const json_t *value) {
    if (json_string_length(value) > 0)
        buffer_printf(line, "%s%s=%s", line->length > 0 ? " · " : "", name,
                      json_string_value(value));
}

/* After the first card, they need only tell one alert from its neighbours. */
static void add_labels(struct sheet *sheet, size_t room) {
    json_auto_t *labels = json_copy(json_object_get(sheet->card, "labels"));
    AUTO_BUFFER line = {0};
    for (size_t i = 0; i < COUNT(place_labels); i++) {
        add_label(&line, place_labels[i], json_object_get(labels, place_labels[i]));
        json_object_del(labels, place_labels[i]);
    }
    const char *name;
    json_t *value;
    json_object_foreach (labels, name, value) {
        add_label(&line, name, value);
    }
    const bool first = text_among(field_text(sheet->card, "kind"), "verdict escalation");
    add_untitled(sheet, PART_ASIDE, buffer_text(&line),
                 first ? room / 2 : least(room / 2, LINE_ROOM / 2));
}

void sheet_commands(const json_t *card, struct list *commands) {
    const json_t *buttons = json_object_get(card, "buttons");
    tree_to_list(json_object_get(card, "commands"), commands);
    for (size_t i = 0; i < json_array_size(buttons); i++) {
        const char *command = field_text(json_array_get(buttons, i), "command");
        if (*command != '\0' && !list_has(commands, command))
            list_add(commands, command);
    }
}

/* Part of a command is another command, so each is shown whole or not at all. */
static void add_commands(struct sheet *sheet, const char *heading, size_t room) {
    AUTO_LIST commands = {0};
    AUTO_BUFFER lines = {0};
    sheet_commands(sheet->request->card, &commands);
    for (size_t i = 0; i < commands.count && i < MOST_COMMANDS && lines.length < 4 * room; i++) {
        if (strlen(commands.items[i]) > COMMAND_LIMIT)
            continue;
        buffer_add_text(&lines, lines.length > 0 ? "\n" : "");
        text_add_visible(&lines, commands.items[i]);
    }
    add_part(sheet, PART_COMMANDS, xstrdup(heading), buffer_detach(&lines));
}

static void set_head(struct sheet *sheet, size_t room) {
    for (size_t i = 0; i < COUNT(tones); i++) {
        if (field_is(sheet->card, "tone", tones[i].name))
            sheet->tone = (enum tone)i;
    }
    sheet->sign = tones[sheet->tone].sign;
    sheet->colour = tones[sheet->tone].colour;
    const bool headed = *field_text(sheet->card, "heading") != '\0';
    sheet->heading =
        line_within(field_text(sheet->card, headed ? "heading" : "kind"), HEADING_ROOM);
    for (char *letter = sheet->heading; *letter != '\0'; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    sheet->title = line_within(field_text(sheet->card, "title"), least(2 * room, LINE_ROOM));
    sheet->headline = xformat("%s %s%s%s", sheet->sign, sheet->heading,
                              *sheet->title != '\0' ? ": " : "", sheet->title);
}

void sheet_lay_out(struct sheet *sheet, const struct sheet_request *request,
                   const struct allowance *allowance) {
    const bool withheld = !allowance->approve && buttons_offer_approval(request->card);
    sheet->request = request;
    sheet->card =
        withheld ? buttons_without_approve(request->card) : json_incref((json_t *)request->card);
    sheet->url = allowance->url ? link_checked(field_text(sheet->card, "url")) : NULL;
    if (allowance->buttons)
        buttons_choose(&sheet->buttons, sheet->card, &request->buttons);
    set_head(sheet, allowance->room);
    add_conclusion(sheet, allowance->room);
    add_sections(sheet, allowance);
    add_labels(sheet, allowance->room);
    add_untitled(sheet, PART_ASIDE, field_text(sheet->card, "note"), allowance->room);
    if (withheld || sheet->buttons.count == 0)
        add_commands(sheet, withheld ? "Not shown whole here, so approve it from a shell" : "",
                     allowance->room);
}

void sheet_release(struct sheet *sheet) {
    for (size_t i = 0; i < sheet->count; i++) {
        free(sheet->parts[i].heading);
        free(sheet->parts[i].text);
    }
    buttons_release(&sheet->buttons);
    json_decref(sheet->card);
    free(sheet->parts);
    free(sheet->heading);
    free(sheet->title);
    free(sheet->headline);
    free(sheet->url);
}
