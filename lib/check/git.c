#include "check/git.h"

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Linux takes 128 KiB at the least, with the environment. */
enum { LINE_ROOM = 96 * 1024, CHUNK = 64 * 1024 };

static int file_of(const struct buffer *contents) {
    int file = memfd_create("git", MFD_CLOEXEC);
    if (file >= 0 && contents != NULL &&
        (!write_fully(file, contents->data, contents->length) || lseek(file, 0, SEEK_SET) != 0))
        close_descriptor(&file);
    return file;
}

/* Returns 0 or an errno. */
static int spawn(pid_t *child, const char *const argv[], const int standard[3]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++)
        posix_spawn_file_actions_adddup2(&actions, standard[i], i);
    const int cause = posix_spawnp(child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

bool git_open(struct git_stream *stream, const char *const argv[], const struct buffer *input,
              struct error *error) {
    AUTO_CLOSE int given = file_of(input);
    int ends[2] = {-1, -1};
    *stream = (struct git_stream){.errors = file_of(NULL)};
    for (size_t i = 1; stream->verb == NULL; i++)
        stream->verb = *argv[i] != '-' && !text_is(argv[i - 1], "-c") ? argv[i] : NULL;
    const int cause = given < 0 || stream->errors < 0 || pipe2(ends, O_CLOEXEC) != 0
                          ? errno
                          : spawn(&stream->child, argv, (int[]){given, ends[1], stream->errors});
    close_descriptor(&ends[1]);
    if (cause == 0 && (stream->output = fdopen(ends[0], "r")) != NULL)
        return true;
    close_descriptor(&ends[0]);
    close_descriptor(&stream->errors);
    return fail(error, EX_UNAVAILABLE, "cannot run git: %s", strerror(cause));
}

bool git_close(struct git_stream *stream, struct error *error) {
    const bool was_cut = ferror(stream->output) != 0;
    fclose(stream->output);
    int status = 0;
    while (waitpid(stream->child, &status, 0) < 0 && errno == EINTR)
        continue;
    char said[512] = "";
    const bool spoke = pread(stream->errors, said, sizeof said - 1, 0) > 0;
    close_descriptor(&stream->errors);
    status = process_exit_status(status);
    if (status == 0 && !was_cut)
        return true;
    if (spoke)
        return fail(error, EX_UNAVAILABLE, "git %s: %s", stream->verb, text_trim(said));
    return fail(error, status == 1 ? EX_DATAERR : EX_UNAVAILABLE, "git %s ended with status %d",
                stream->verb, status);
}

bool git_read(const char *const argv[], const struct buffer *input, struct buffer *output,
              struct error *error) {
    struct git_stream stream;
    if (!git_open(&stream, argv, input, error))
        return false;
    for (size_t got = CHUNK; got == CHUNK;) {
        got = fread(buffer_room(output, CHUNK), 1, CHUNK, stream.output);
        buffer_cut(output, output->length + got);
    }
    return git_close(&stream, error);
}

char *git_line(const char *const argv[], struct error *error) {
    AUTO_BUFFER output = {0};
    if (!git_read(argv, NULL, &output, error))
        return NULL;
    return xstrndup(buffer_text(&output), output.length - text_ends(buffer_text(&output), "\n"));
}

bool git_fields(const char *const argv[], const struct buffer *input, struct list *fields,
                struct error *error) {
    AUTO_BUFFER output = {0};
    const bool ran = git_read(argv, input, &output, error);
    for (size_t at = 0; at < output.length; at += strlen(output.data + at) + 1)
        list_add(fields, output.data + at);
    return ran;
}

void argv_add_names(struct list *argv, const struct list *names, size_t *next) {
    for (size_t used = 0; *next < names->count && used < LINE_ROOM; ++*next) {
        const char *name = names->items[*next];
        list_adopt(argv, xformat("%s%s", strchr("-+@:", *name) != NULL ? "./" : "", name));
        used += strlen(name) + sizeof "./" + sizeof name;
    }
}

void repository_release(struct repository *repository) {
    free(repository->root);
    free(repository->folder);
    free(repository->started);
}

bool repository_enter(struct repository *repository, struct error *error) {
    /* An editor that runs "git --literal-pathspecs commit" passes that on to its hooks. */
    static const char *const modes[] = {"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS",
                                        "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"};
    for (size_t i = 0; i < COUNT(modes); i++)
        unsetenv(modes[i]);
    repository->started = path_absolute(".");
    char *both = git_line(GIT("rev-parse", "--show-toplevel", "--absolute-git-dir"), error);
    if (both == NULL)
        return fail(error, text_starts(error->message, "cannot") ? error->status : EX_NOINPUT, "%s",
                    error->message);
    repository->root = both;
    char *parting = strchr(both, '\n');
    if (parting != NULL && parting == strrchr(both, '\n')) {
        *parting = '\0';
        repository->folder = xstrdup(parting + 1);
    } else { /* A folder's name holds a newline. */
        repository->folder = git_line(GIT("rev-parse", "--absolute-git-dir"), error);
        if (repository->folder == NULL)
            return false;
        both[strlen(both) - strlen(repository->folder) - 1] = '\0';
    }
    if (getenv("GIT_DIR") != NULL) { /* Either may be relative to where we were. */
        setenv("GIT_DIR", repository->folder, true);
        setenv("GIT_WORK_TREE", repository->root, true);
    }
    return chdir(repository->root) == 0 ||
           fail(error, EX_NOINPUT, "%s: %s", repository->root, strerror(errno));
}

char *repository_path(const struct repository *repository, const char *name, struct error *error) {
    AUTO_FREE char *path = git_line(GIT("rev-parse", "--git-path", name), error);
    return path != NULL ? path_from(repository->root, path) : NULL;
}
