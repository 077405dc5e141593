#include "lesson/recall.h"

#include "base/text.h"
#include "lesson/lesson.h"
#include "json/field.h"

/* Ten lessons at their longest, and an identity, fit in what every provider takes as context. */
enum { DEFAULT_LESSONS = 3, MOST_LESSONS = 10 };

bool recall_lessons(const struct recall *recall, const char *task, struct buffer *out,
                    struct error *error) {
    const int64_t most =
        config_number(config_find(recall->config, "lessons", ""), "most", DEFAULT_LESSONS);
    json_auto_t *lessons = json_array();
    if (!lessons_match(recall->ledger, task, recall->role,
                       most < MOST_LESSONS ? most : MOST_LESSONS, lessons, error))
        return false;
    if (json_array_size(lessons) > 0)
        buffer_add_text(out, "Lessons from earlier work like this, each accepted by a person:\n");
    for (size_t i = 0; i < json_array_size(lessons); i++) {
        const json_t *lesson = json_array_get(lessons, i);
        AUTO_FREE char *clean =
            redact(recall->redactor, field_text(lesson, "text"), LESSON_TEXT_LIMIT);
        buffer_add_text(out, "- ");
        text_add_visible(out, clean);
        buffer_add_byte(out, '\n');
        json_array_append(recall->given, json_object_get(lesson, "id"));
    }
    return true;
}
