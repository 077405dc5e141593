/* Is this host about to run out of anything? The check is a script, which runs in the sandbox. */
#include "patrol/rounds.h"

#include "base/file.h"
#include "base/text.h"
#include "probe/reach.h"

#define SCRIPT "patrol/health.sh"
#define TROUBLE "trouble: "

enum { SCRIPT_LIMIT = 64 * 1024 };

static void conclude(struct inquiry *inquiry, const struct process_result *result, bool *found) {
    AUTO_LIST lines = {0};
    list_split(&lines, buffer_text(&result->output), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        if (text_starts(lines.items[i], TROUBLE))
            inquiry_settle(inquiry, "done", "%s.", lines.items[i] + strlen(TROUBLE));
    }
    if (result->exit_status != 0)
        inquiry_settle(inquiry, "failed", "The health check did not finish.");
    *found = inquiry->conclusions.count > 0;
    if (!*found)
        inquiry_settle(inquiry, "done", "Nothing wrong was found with %s.",
                       inquiry->venue->name.text);
}

bool patrol_health(struct inquiry *inquiry, bool *found, struct error *error) {
    AUTO_FREE char *path = path_shipped(SCRIPT);
    AUTO_BUFFER script = {0};
    AUTO_RESULT result = {0};
    struct error fault;
    *found = true;
    if (!file_read_text(path, SCRIPT_LIMIT, &script, &fault)) {
        inquiry_settle(inquiry, "failed", "The health check could not be read: %s.", fault.message);
        return true;
    }
    AUTO_LIST shown = {0};
    list_split(&shown, "sh " SCRIPT, " ");
    venue_run(inquiry->venue, (const char *const[]){"sh", "-c", buffer_text(&script), NULL},
              reach_command_timeout(inquiry->config), &result);
    conclude(inquiry, &result, found);
    return inquiry_record_call(inquiry, "health", "The host's health", &shown, &result, error);
}
