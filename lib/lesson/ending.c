/*
 * Codex gives a hook no status, and an output with its middle cut out, but has just written both to
 * the end of its transcript. That format is not documented: whatever is not as expected is ignored.
 */
#include "lesson/ending.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const off_t windows[] = {64 * 1024, 4 * 1024 * 1024};

void ending_release(struct ending *ending) {
    free(ending->output);
}

/* A quotation mark in a command's output is escaped there, so output cannot pass for the item. */
static json_t *item_in(const struct buffer *tail, const char *call_id) {
    AUTO_FREE char *mark = xformat("{\"type\":\"CommandExecution\",\"id\":\"%s\"", call_id);
    const char *start = strstr(tail->data, mark);
    AUTO_SCANNER scanner = {0};
    return start != NULL && scan_value(&scanner, start, strcspn(start, "\n")) == SCAN_DONE
               ? tree_from_node(scanner.nodes)
               : NULL;
}

static json_t *item_from(const char *path, const char *call_id) {
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    json_t *item = NULL;
    for (size_t i = 0; i < COUNT(windows) && item == NULL; i++) {
        const off_t size = status.st_size < windows[i] ? status.st_size : windows[i];
        AUTO_BUFFER tail = {0};
        if (lseek(file, status.st_size - size, SEEK_SET) >= 0 &&
            read_into(file, &tail, (size_t)size) > 0)
            item = item_in(&tail, call_id);
    }
    return item;
}

struct ending ending_of(const struct hook_event *event) {
    json_auto_t *item =
        event->provider == PROVIDER_CODEX && event->tool == TOOL_SHELL
            ? item_from(field_text(event->payload, "transcript_path"), event->call_id)
            : NULL;
    if (!json_is_integer(json_object_get(item, "exit_code")))
        return (struct ending){event->outcome, event->exit_status, xstrdup(event->output)};
    const int status = (int)field_integer(item, "exit_code");
    const char *whole = field_text(item, "aggregated_output");
    return (struct ending){status != 0 ? OUTCOME_FAILED : OUTCOME_WORKED, status,
                           xstrdup(strlen(whole) > strlen(event->output) ? whole : event->output)};
}
