#include "cli/records.h"

#include "base/text.h"
#include "json/field.h"

#include <stdio.h>

void records_print(bool as_text, const json_t *records, record_teller *tell, const char *none) {
    AUTO_BUFFER out = {0};
    for (size_t i = 0; i < json_array_size(records); i++) {
        (as_text ? tell : tree_write)(&out, json_array_get(records, i));
        buffer_add_text(&out, as_text ? "" : "\n");
    }
    if (as_text && json_array_size(records) == 0 && none != NULL)
        text_add_line(&out, "%s", none);
    fputs(buffer_text(&out), stdout); /* cli_main reports a failure. */
}
