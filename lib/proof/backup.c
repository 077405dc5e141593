/* A copy of the ledger as of one moment, made while others write, and verified before it is kept.
 */
#include "proof/verbs.h"

#include "base/file.h"
#include "base/text.h"
#include "ledger/copy.h"
#include "ledger/state.h"
#include "proof/draft.h"
#include "proof/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KEY_FILE_LIMIT = 4096 };

static const char *const key_files[] = {STATE_NODE_KEY, STATE_NODE_PUB};

static bool copy_key_file(const char *state, const char *name, const char *folder,
                          struct error *error) {
    AUTO_FREE char *path = path_from(state, name);
    AUTO_BUFFER text = {0};
    AUTO_CLOSE int original =
        open(path, O_RDONLY | O_CLOEXEC | (state_may_follow(path) ? 0 : O_NOFOLLOW));
    if (original < 0 && errno == ENOENT)
        return true;
    if (original < 0 && errno == ELOOP)
        return state_refuse_link(path, error);
    if (original < 0)
        return fail(error, EX_NOINPUT, "%s: %s", path, strerror(errno));
    if (!descriptor_read_text(original, path, KEY_FILE_LIMIT, &text, error))
        return false;
    AUTO_CLOSE int file = state_open(folder, name, O_WRONLY, error);
    const bool copied = file >= 0 && (write_fully(file, text.data, text.length) ||
                                      fail(error, EX_IOERR, "%s: %s", folder, strerror(errno)));
    sodium_memzero(text.data, text.length);
    return copied;
}

static bool copy_and_verify(const char *state, const char *folder, struct teller *teller,
                            struct verification *result, struct error *error) {
    AUTO_LEDGER *original = NULL;
    AUTO_LEDGER *copy = NULL;
    return ledger_open(&original, state, LEDGER_EXISTING, LEDGER_PATIENCE, error) &&
           ledger_copy(original, folder, error) &&
           ledger_open(&copy, folder, LEDGER_EXISTING, LEDGER_PATIENCE, error) &&
           walk_ledger(copy, NULL, (struct kept_since){0}, teller, result, error);
}

static bool publish_keys(const char *state, const struct draft *draft, const char *folder,
                         struct error *error) {
    for (size_t i = 0; i < COUNT(key_files); i++) {
        AUTO_FREE char *from = path_from(draft->folder, key_files[i]);
        AUTO_FREE char *to = path_from(folder, key_files[i]);
        if (!copy_key_file(state, key_files[i], draft->folder, error) ||
            (access(from, F_OK) == 0 && !draft_publish(from, to, error)))
            return false;
    }
    return true;
}

static void print_backup(const struct proof_order *order, const char *path, bool with_keys,
                         const struct verification *result) {
    struct stat status = {0};
    stat(path, &status);
    if (order->as_text) {
        AUTO_FREE char *text = xformat(
            "Copied %lld record%s (%lld KiB) to %s.\n%s", (long long)result->records,
            text_plural(result->records), (long long)status.st_size / 1024, path,
            with_keys ? "That folder is a whole state folder, with the node's secret key if any."
                      : "The node's key is not in it; name a folder to have that too.");
        tell_text(text);
        return;
    }
    json_auto_t *record = record_new("backup", id_fresh().text);
    field_set_text(record, "path", path);
    field_set_integer(record, "bytes", status.st_size);
    field_set_integer(record, "records", result->records);
    json_object_set_new(record, "intact", json_boolean(result->faults == 0));
    field_set_text(record, "head", digest_hex(result->end.head).text);
    tree_print(record);
}

bool proof_backup(const struct proof_order *order, struct error *error) {
    const char *target = order->operands[0], *state = order->config->state;
    struct stat status;
    const bool whole =
        text_ends(target, "/") || (stat(target, &status) == 0 && S_ISDIR(status.st_mode));
    AUTO_FREE char *path = whole ? path_from(target, STATE_LEDGER) : xstrdup(target);
    AUTO_DRAFT draft = {0};
    AUTO_VERIFICATION result = {0};
    struct teller teller = {.as_text = order->as_text};
    if ((whole && !folder_make(target, 0700, error)) || !draft_begin(&draft, path, error) ||
        !copy_and_verify(state, draft.folder, &teller, &result, error))
        return false;
    AUTO_FREE char *copy = path_from(draft.folder, STATE_LEDGER);
    if ((whole && !publish_keys(state, &draft, target, error)) || !draft_publish(copy, path, error))
        return false;
    print_backup(order, path, whole, &result);
    return walk_outcome(&teller, "the copy was made, but its chain is broken", error);
}
