/* A file for each, named for its session and its time. Whoever unlinks one has it. */
#include "lesson/waiting.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"
#include "ledger/state.h"
#include "record/id.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define FOLDER "spawns"

/* A spawn that failed leaves its file behind, and that must not go to some later sub-agent. */
enum { LIFE_SECONDS = 30, TEXT_LIMIT = 64 * 1024 };

static struct digest_text session_of(const struct hook_event *event) {
    return digest_hex(digest_of_pair(hook_provider_name(event->provider), event->session));
}

/* Adds the names of those that are fresh, the oldest first, and removes the rest. */
static void sweep(const char *folder, struct list *fresh) {
    AUTO_LIST names = {0};
    folder_list(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_from(folder, names.items[i]);
        struct stat status;
        if (lstat(path, &status) == 0 && time(NULL) - status.st_mtime <= LIFE_SECONDS)
            list_add(fresh, names.items[i]);
        else
            unlink(path);
    }
}

bool waiting_put(const char *state, const struct hook_event *event, const char *text,
                 struct error *error) {
    AUTO_FREE char *folder = path_from(state, FOLDER);
    AUTO_FREE char *name = xformat("%s-%s", session_of(event).text, id_fresh().text);
    AUTO_LIST others = {0};
    sweep(folder, &others);
    if (!folder_make(folder, 0700, error))
        return false;
    AUTO_CLOSE int file = state_open(folder, name, O_WRONLY, error);
    return file >= 0 && (write_fully(file, text, strlen(text)) ||
                         fail(error, EX_IOERR, "%s: %s", folder, strerror(errno)));
}

void waiting_take(const char *state, const struct hook_event *event, struct buffer *out) {
    AUTO_FREE char *folder = path_from(state, FOLDER);
    AUTO_LIST names = {0};
    sweep(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_from(folder, names.items[i]);
        AUTO_BUFFER text = {0};
        struct error taken_by_another;
        if (text_starts(names.items[i], session_of(event).text) &&
            file_read_text(path, TEXT_LIMIT, &text, &taken_by_another) && unlink(path) == 0) {
            buffer_add(out, text.data, text.length);
            return;
        }
    }
}
