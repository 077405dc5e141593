#include "job/ticket.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdlib.h>
#include <sys/un.h>
#include <unistd.h>

#define FOLDER_PATTERN "hook-post.XXXXXX"

enum { TICKET_LIMIT = 1024 * 1024, TOKEN_DIGITS = 2 * DIGEST_SIZE };

/* At its strictest, Gemini CLI gives a hook only the variables that have its own prefix. */
static const char *const variables[] = {"HOOK_POST_RUN", "GEMINI_CLI_HOOK_POST_RUN"};

void ticket_release(struct ticket *ticket) {
    free(ticket->folder);
    free(ticket->door);
    json_decref(ticket->run);
    json_decref(ticket->capture);
    *ticket = (struct ticket){0};
}

static struct id id_of_token(const char *timed_id, const char *token) {
    AUTO_FREE char *time_alone = xformat("%.10s%016d", timed_id, 0);
    return id_derive(time_alone, token);
}

bool ticket_proves(const char *run, const char *token) {
    return strlen(token) == TOKEN_DIGITS && text_is(id_of_token(run, token).text, run);
}

static bool make_folder(struct ticket *ticket, struct error *error) {
    const char *const places[] = {getenv("XDG_RUNTIME_DIR"), getenv("TMPDIR"), "/tmp"};
    const size_t room =
        sizeof(struct sockaddr_un){0}.sun_path - sizeof "/" FOLDER_PATTERN "/socket";
    for (size_t i = 0; i < COUNT(places); i++) {
        if (places[i] == NULL || *places[i] != '/' || strlen(places[i]) > room)
            continue;
        AUTO_FREE char *folder = path_from(places[i], FOLDER_PATTERN);
        if (mkdtemp(folder) != NULL) {
            ticket->folder = xstrdup(folder);
            return true;
        }
    }
    return fail(error, EX_CANTCREAT, "cannot make a folder in /tmp: %s", strerror(errno));
}

static bool write_file(const struct ticket *ticket, const char *name, const char *text,
                       struct error *error) {
    AUTO_FREE char *path = path_from(ticket->folder, name);
    return file_create(path, 0600, text, strlen(text), error);
}

bool ticket_issue(struct ticket *ticket, struct error *error) {
    struct digest chance;
    randombytes_buf(chance.bytes, sizeof chance.bytes);
    const struct digest_text token = digest_hex(chance);
    field_set_text(ticket->run, "run", id_of_token(id_fresh().text, token.text).text);
    field_set_text(ticket->run, "token", token.text);
    json_auto_t *whole = json_pack("{sO sO so}", "run", ticket->run, "capture", ticket->capture,
                                   "door", tree_string(ticket->door));
    AUTO_FREE char *text = tree_text(whole);
    return make_folder(ticket, error) && write_file(ticket, "ticket", text, error) &&
           write_file(ticket, "sequence", "", error);
}

void ticket_destroy(const struct ticket *ticket) {
    static const char *const files[] = {"ticket", "sequence", "socket"};
    if (ticket->folder == NULL)
        return;
    for (size_t i = 0; i < COUNT(files); i++) {
        AUTO_FREE char *path = path_from(ticket->folder, files[i]);
        unlink(path);
    }
    rmdir(ticket->folder);
}

void ticket_export(const char *folder) {
    for (size_t i = 0; i < COUNT(variables); i++) {
        if (folder != NULL)
            setenv(variables[i], folder, true);
        else
            unsetenv(variables[i]);
    }
}

const char *ticket_folder_at_hand(void) {
    for (size_t i = 0; i < COUNT(variables); i++) {
        const char *folder = getenv(variables[i]);
        if (folder != NULL)
            return *folder != '\0' ? folder : NULL;
    }
    return NULL;
}

bool ticket_read(struct ticket *ticket, const char *folder, struct error *error) {
    AUTO_FREE char *path = path_from(folder, "ticket");
    AUTO_BUFFER text = {0};
    if (!file_read_text(path, TICKET_LIMIT, &text, error))
        return false;
    json_auto_t *whole = tree_parse(text.data);
    *ticket = (struct ticket){.folder = xstrdup(folder),
                              .run = json_incref(json_object_get(whole, "run")),
                              .capture = json_incref(json_object_get(whole, "capture")),
                              .door = xstrdup(field_text(whole, "door"))};
    return json_is_object(ticket->run) || fail(error, EX_DATAERR, "%s: not a run's ticket", path);
}

/* The count is the file's length. An append is atomic, so a stopped hook holds up no other. */
bool ticket_take_sequence(const struct ticket *ticket, int64_t *sequence, struct error *error) {
    AUTO_FREE char *path = path_from(ticket->folder, "sequence");
    AUTO_CLOSE int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    *sequence = file >= 0 && write_fully(file, "\n", 1) ? lseek(file, 0, SEEK_CUR) : -1;
    return *sequence > 0 || fail(error, EX_IOERR, "%s: %s", path, strerror(errno));
}

char *ticket_socket(const struct ticket *ticket) {
    return path_from(ticket->folder, "socket");
}
