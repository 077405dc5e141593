#include "agent/lessons.h"

#include "lesson/recall.h"
#include "json/field.h"

/* The most telling parts come first, since only so many words are looked up. */
static void add_subject(struct buffer *out, const struct bench *bench, const char *task) {
    const json_t *event = bench->inquiry->event;
    const char *const parts[] = {task, bench->assignment->question, field_text(event, "title"),
                                 field_text(event, "rule")};
    for (size_t i = 0; i < COUNT(parts); i++)
        buffer_printf(out, "%s\n", parts[i] != NULL ? parts[i] : "");
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(event, "labels"), name, value)
        buffer_printf(out, "%s\n", json_is_string(value) ? json_string_value(value) : "");
    buffer_add_text(out, field_text(event, "body"));
}

static void note_given(struct inquiry *inquiry, const json_t *given) {
    AUTO_LIST ids = {0};
    tree_to_list(json_object_get(inquiry->details, "lessons"), &ids);
    for (size_t i = 0; i < json_array_size(given); i++) {
        const char *id = json_string_value(json_array_get(given, i));
        if (id != NULL && !list_has(&ids, id))
            list_add(&ids, id);
    }
    if (ids.count > 0)
        json_object_set_new(inquiry->details, "lessons", tree_from_list(&ids));
}

void lessons_say_with(struct dialogue *dialogue, const char *opening, const char *task) {
    struct inquiry *inquiry = dialogue->bench->inquiry;
    json_auto_t *given = json_array();
    const struct recall recall = {.ledger = inquiry->ledger,
                                  .config = inquiry->config,
                                  .redactor = &inquiry->redactor,
                                  .role = dialogue->role != NULL ? dialogue->role->name
                                                                 : "investigator",
                                  .given = given};
    AUTO_BUFFER subject = {0};
    AUTO_BUFFER message = {0};
    struct error error;
    add_subject(&subject, dialogue->bench, task);
    if (!recall_lessons(&recall, subject.data, &message, &error))
        tree_append(inquiry->unknown, "What the team's lessons say: %s.", error.message);
    note_given(inquiry, given);
    buffer_printf(&message, "%s%s", message.length > 0 ? "\n" : "", opening);
    dialogue_say(dialogue, message.data);
}
