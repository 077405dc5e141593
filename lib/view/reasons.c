#include "view/reasons.h"

#include "json/field.h"

#include <stdarg.h>
#include <stdio.h>

PRINTF_LIKE(1, 0) static json_t *sentence(const char *format, va_list values) {
    AUTO_FREE char *text = xvformat(format, values);
    return tree_string(text);
}

void reasons_add(const struct reasons *reasons, struct step step, const char *format, ...) {
    va_list values;
    va_start(values, format);
    json_array_append_new(
        json_object_get(reasons->why, "steps"),
        json_pack("{s:s, s:o, s:o, s:s, s:o, s:o}", "stage", step.stage, "name",
                  tree_string(step.name), "result", tree_string(step.result), "tone", step.tone,
                  "text", sentence(format, values), "record",
                  tree_string(step.record != NULL && *step.record != '\0' ? step.record : NULL)));
    va_end(values);
}

void reasons_answer(const struct reasons *reasons, bool paged, const char *format, ...) {
    va_list values;
    va_start(values, format);
    json_object_set_new(reasons->why, "paged", json_boolean(paged));
    json_object_set_new(reasons->why, "answer", sentence(format, values));
    va_end(values);
}
