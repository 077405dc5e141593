#include "proof/bundle.h"

#include "approve/export.h"
#include "base/file.h"
#include "base/sshsig.h"
#include "base/text.h"
#include "record/id.h"
#include "json/field.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

enum { SUM_LENGTH = 2 * crypto_hash_sha256_BYTES, DEEPEST = 2 };

void bundle_close(FILE **stream) {
    if (*stream != NULL)
        fclose(*stream);
}

bool bundle_open(FILE **stream, const char *folder, const char *name, const char *mode,
                 struct error *error) {
    AUTO_FREE char *path = path_from(folder, name);
    *stream = fopen(path, mode);
    return *stream != NULL ||
           fail(error, *mode == 'r' ? EX_NOINPUT : EX_CANTCREAT, "%s: %s", path, strerror(errno));
}

bool bundle_read(const char *folder, const char *name, struct buffer *text, struct error *error) {
    AUTO_FREE char *path = path_from(folder, name);
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return fail(error, EX_DATAERR, "%s is not a plain file", path);
    return file_read_text(path, BUNDLE_TEXT_LIMIT, text, error);
}

bool bundle_covers(const json_t *scope, const char *at, const char *episode) {
    const json_t *episodes = json_object_get(scope, "episodes");
    const char *until = field_text(scope, "until");
    if (episodes == NULL)
        return strcmp(at, field_text(scope, "since")) >= 0 &&
               (*until == '\0' || strcmp(at, until) < 0);
    for (size_t i = 0; i < json_array_size(episodes); i++) {
        if (text_is(json_string_value(json_array_get(episodes, i)), episode))
            return true;
    }
    return false;
}

bool bundle_opens(const char *id, const char *episode) {
    return text_is(id_derive(id, "episode").text, episode);
}

static bool sum_file(const char *path, char hex[SUM_LENGTH + 1], struct error *error) {
    unsigned char hash[crypto_hash_sha256_BYTES];
    crypto_hash_sha256_state state;
    AUTO_BUFFER piece = {0};
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = -1;
    crypto_hash_sha256_init(&state);
    for (; file >= 0 && (got = read_into(file, &piece, 65536)) > 0; buffer_cut(&piece, 0))
        crypto_hash_sha256_update(&state, (unsigned char *)piece.data, piece.length);
    if (got < 0)
        return fail(error, EX_IOERR, "%s: %s", path, strerror(errno));
    crypto_hash_sha256_final(&state, hash);
    sodium_bin2hex(hex, SUM_LENGTH + 1, hash, sizeof hash);
    return true;
}

/* Sets the name of each thing under the folder to its sum; to "" if it is no plain file. */
static bool sum_folder(const char *folder, const char *prefix, int depth, json_t *sums,
                       struct error *error) {
    AUTO_LIST names = {0};
    folder_list(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_from(folder, names.items[i]);
        AUTO_FREE char *name = xformat("%s%s", prefix, names.items[i]);
        AUTO_FREE char *inside = xformat("%s/", name);
        char hex[SUM_LENGTH + 1] = "";
        struct stat status = {0};
        lstat(path, &status);
        if (S_ISDIR(status.st_mode) && depth < DEEPEST) {
            if (!sum_folder(path, inside, depth + 1, sums, error))
                return false;
        } else if (!text_among(name, BUNDLE_SUMS " " BUNDLE_SIGNATURE)) {
            if (S_ISREG(status.st_mode) && !sum_file(path, hex, error))
                return false;
            json_object_set_new_nocheck(sums, name, json_string(hex));
        }
    }
    return true;
}

bool bundle_seal(const char *folder, const struct node_key *key, struct error *error) {
    json_auto_t *sums = json_object();
    AUTO_BUFFER list = {0};
    const char *name;
    json_t *sum;
    if (!sum_folder(folder, "", 0, sums, error))
        return false;
    json_object_foreach (sums, name, sum) {
        buffer_printf(&list, "%s  %s\n", json_string_value(sum), name);
    }
    AUTO_FREE char *signature = node_key_sign(key, BUNDLE_NAMESPACE, buffer_text(&list));
    json_auto_t *files =
        json_pack("{s:s, s:s}", BUNDLE_SUMS, buffer_text(&list), BUNDLE_SIGNATURE, signature);
    return export_write(folder, files, error);
}

/* No path that the list names is opened: it is the folder that is walked. */
static void compare_sums(const char *list, json_t *found, struct teller *teller) {
    AUTO_LIST lines = {0};
    list_split(&lines, list, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        const char *name = strlen(line) > SUM_LENGTH + 2 ? line + SUM_LENGTH + 2 : line;
        if (json_object_get(found, name) == NULL)
            tell_fault(teller, 0, "", "%s was removed", name);
        else if (strncmp(field_text(found, name), line, SUM_LENGTH) != 0)
            tell_fault(teller, 0, "", "%s was changed", name);
        json_object_del(found, name);
    }
    const char *name;
    json_t *sum;
    json_object_foreach (found, name, sum) {
        tell_fault(teller, 0, "", "%s was added", name);
    }
}

bool bundle_check_seal(const char *folder, const struct node_key *key, struct teller *teller,
                       struct error *error) {
    AUTO_BUFFER list = {0};
    AUTO_BUFFER signature = {0};
    AUTO_FREE char *line = node_public_line(key->public_half);
    AUTO_FREE char *fingerprint = node_key_fingerprint(key);
    json_auto_t *found = json_object();
    if (!bundle_read(folder, BUNDLE_SUMS, &list, error) ||
        !bundle_read(folder, BUNDLE_SIGNATURE, &signature, error)) {
        tell_fault(teller, 0, "", "%s", error->message);
        return true;
    }
    if (!sshsig_verify_key(line, BUNDLE_NAMESPACE, list.data, signature.data, error)) {
        if (error->status != EX_NOPERM)
            return false;
        tell_fault(teller, 0, "", BUNDLE_SUMS " was changed, or is not signed by the key %s",
                   fingerprint);
    }
    if (!sum_folder(folder, "", 0, found, error))
        return false;
    compare_sums(list.data, found, teller);
    return true;
}
