#include "snapshot/snapshot.h"

#include "base/clock.h"
#include "base/text.h"
#include "snapshot/parts.h"

enum { EXIT_UNKNOWN_PART = 2 };

static const struct {
    const char *name;
    void (*take)(struct census *census, struct buffer *out);
} parts[] = {
    {"processes", snapshot_processes},
    {"descriptors", snapshot_descriptors},
    {"sockets", snapshot_sockets},
};

void snapshot_take(const char *part, const char *focus, struct process_result *result) {
    const int64_t start = clock_elapsed();
    *result = (struct process_result){.started = true};
    for (size_t i = 0; i < COUNT(parts); i++) {
        if (!text_is(parts[i].name, part))
            continue;
        AUTO_CENSUS census = {0};
        census_take(&census, focus);
        parts[i].take(&census, &result->output);
        census_tell_gaps(&census, &result->errors);
        result->duration = clock_elapsed() - start;
        return;
    }
    result->exit_status = EXIT_UNKNOWN_PART;
    buffer_add_text(&result->errors, "there is no snapshot of \"");
    text_add_visible(&result->errors, part);
    buffer_add_text(&result->errors, "\"; the parts are: " SNAPSHOT_PARTS "\n");
}
