#include "notify/look.h"

#include "base/text.h"
#include "base/utf8.h"
#include "base/words.h"

enum { LABEL_LIMIT = 300, MATCHERS_LIMIT = 300, MOST_LABELS = 40 };

void card_set(json_t *card, const char *key, const char *text, size_t limit) {
    const size_t length = strlen(text), kept = utf8_fit(text, length, limit);
    AUTO_FREE char *cut = kept < length ? xformat("%.*s [...]", (int)kept, text) : NULL;
    field_set_text(card, key, cut != NULL ? cut : text);
}

static json_t *shown_labels(const json_t *record) {
    json_t *shown = json_object(), *value;
    const char *name;
    json_object_foreach (json_object_get(record, "labels"), name, value) {
        if (json_is_string(value) && strlen(name) <= LABEL_LIMIT &&
            json_object_size(shown) < MOST_LABELS)
            card_set(shown, name, json_string_value(value), LABEL_LIMIT);
    }
    return shown;
}

json_t *card_blank(const char *id, const json_t *record) {
    json_t *card = record_following("card", id, record);
    field_copy(card, record, "at");
    if (record != NULL)
        field_set_text(card, "record", field_text(record, "id"));
    if (*field_text(card, "importance") == '\0')
        field_set_text(card, "importance", field_text(record, "level"));
    card_set(card, "title", field_text(record, "title"), TITLE_LIMIT);
    json_object_set_new(card, "labels", shown_labels(record));
    json_object_set_new(card, "sections", json_array());
    json_object_set_new(card, "commands", json_array());
    return card;
}

void card_set_look(json_t *card, const char *kind, const char *heading, const char *tone,
                   const char *text) {
    field_set_text(card, "kind", kind);
    field_set_text(card, "heading", heading);
    field_set_text(card, "tone", tone);
    card_set(card, "text", text, TEXT_LIMIT);
}

void card_add_section(json_t *card, const char *heading, const char *text, bool verbatim) {
    if (*text == '\0')
        return;
    json_t *section = json_object();
    card_set(section, "heading", heading, TITLE_LIMIT);
    card_set(section, "text", text, TEXT_LIMIT);
    json_object_set_new(section, "verbatim", json_boolean(verbatim));
    json_array_append_new(json_object_get(card, "sections"), section);
}

void card_add_command(json_t *card, const char *before, const char *word, const char *after) {
    AUTO_BUFFER quoted = {0};
    words_add_quoted(&quoted, word);
    tree_append(json_object_get(card, "commands"), "%s %s%s%s", before, quoted.data,
                *after != '\0' ? " " : "", after);
}

void card_add_silence(json_t *card, const char *matchers) {
    if (strlen(matchers) <= MATCHERS_LIMIT) /* A command cannot be cut. */
        card_add_command(card, "hook-judge silence --for 1h", matchers, "");
}
