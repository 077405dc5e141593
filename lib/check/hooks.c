/*
 * A hook that was there before moves to a folder beside the hooks' own, with links to its old
 * neighbours. Many find their work by their own name, or by a path from where they are: there,
 * both still lead where they did.
 */
#include "check/hooks.h"

#include "base/file.h"
#include "base/text.h"
#include "base/words.h"
#include "check/checklist.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MARK "# Written by \"hook-check install\"; \"hook-check uninstall\" takes it out.\n"
#define KEPT ".kept"
#define HUSKY "/.husky/_"
#define SWITCH "hookline.check"
#define PROGRAM_LINE "\nprogram="

enum { HOOK_LIMIT = 1024 * 1024 };

struct hooks {
    char *folder;
    char *kept;
    bool is_shared; /* Other repositories may use the folder too. */
    struct list names;
};

static void hooks_release(struct hooks *hooks) {
    free(hooks->folder);
    free(hooks->kept);
    list_release(&hooks->names);
}

static bool hooks_find(struct hooks *hooks, const struct repository *repository,
                       struct error *error) {
    AUTO_FREE char *named = repository_path(repository, "hooks", error);
    AUTO_FREE char *said = git_line(GIT("rev-parse", "--git-common-dir"), error);
    if (named == NULL || said == NULL)
        return false;
    AUTO_FREE char *common = path_absolute(said);
    hooks->folder = path_absolute(named);
    hooks->kept = xformat("%s" KEPT, hooks->folder);
    hooks->is_shared =
        !path_within(hooks->folder, repository->root) && !path_within(hooks->folder, common);
    list_split(&hooks->names, GIT_HOOKS, " ");
    return true;
}

static bool exists(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0;
}

static bool read_ours(const char *path, struct buffer *text) {
    struct error unread;
    return file_read_text(path, HOOK_LIMIT, text, &unread) &&
           strstr(buffer_text(text), MARK) != NULL;
}

static bool is_ours(const char *path) {
    AUTO_BUFFER text = {0};
    return read_ours(path, &text);
}

static bool has_call(const char *path) {
    AUTO_BUFFER text = {0};
    AUTO_LIST lines = {0};
    struct error unread;
    if (file_read_text(path, HOOK_LIMIT, &text, &unread))
        list_split(&lines, buffer_text(&text), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        if (*lines.items[i] != '#' && strstr(lines.items[i], "hook-check hook ") != NULL)
            return true;
    }
    return false;
}

/* Whether it is the user's own, and calls us. Each of husky's runs its namesake one folder up. */
static bool calls_us(const char *path) {
    AUTO_FREE char *behind = text_replace(path, HUSKY "/", "/.husky/");
    return access(path, X_OK) == 0 && !is_ours(path) && (has_call(path) || has_call(behind));
}

static void say(const char *path, const char *news) {
    AUTO_BUFFER visible = {0};
    text_add_visible(&visible, path);
    printf("%s: %s\n", visible.data, news);
}

/* For any sh, which words_add_quoted is not. */
static void add_quoted(struct buffer *script, const char *before, const char *word) {
    AUTO_FREE char *escaped = text_replace(word, "'", "'\\''");
    buffer_printf(script, "%s'%s'", before, escaped);
}

/* An editor's git may have a bare PATH, on which no linter is found. */
static void add_search_path(struct buffer *script) {
    const char *search = getenv("PATH");
    AUTO_LIST folders = {0};
    AUTO_LIST absolute = {0};
    list_split(&folders, search != NULL ? search : "", ":");
    for (size_t i = 0; i < folders.count; i++) {
        if (*folders.items[i] == '/' && !list_has(&absolute, folders.items[i]))
            list_add(&absolute, folders.items[i]);
    }
    AUTO_FREE char *joined = list_join(&absolute, ":");
    if (absolute.count > 0)
        add_quoted(script, "\nexport PATH=\"$PATH\":", joined);
}

static void write_script(struct buffer *script, const struct hooks *hooks, const char *name,
                         const char *config_path) {
    const bool has_input = text_is(name, "pre-push");
    const char *feed = has_input ? "printf %s \"${input%.}\" | " : "";
    AUTO_FREE char *program = path_beside_program("hook-check");
    AUTO_FREE char *kept = xformat("/..%s/%s", strrchr(hooks->kept, '/'), name);
    buffer_printf(script, "#!/bin/sh\n" MARK "%s", has_input ? "input=$(cat && echo .)\n" : "");
    add_quoted(script, "kept=${0%/*}", kept);
    /* Its tool may have put it back in our place, and be what runs this script. */
    buffer_printf(script,
                  "\n[ ! -x \"$kept\" ] || cmp -s \"$kept\" \"${0%%/*}/%s\" 2>&- ||\n"
                  "    %s\"$kept\" \"$@\"\nstatus=$?",
                  name, feed);
    if (hooks->is_shared)
        buffer_add_text(script, "\n[ \"$(git config --bool " SWITCH ")\" = true ] || exit $status");
    add_search_path(script);
    add_quoted(script, PROGRAM_LINE, program);
    buffer_printf(script,
                  "\n[ -x \"$program\" ] || command -v hook-check >/dev/null || {\n"
                  "    echo \"$0: hook-check is neither at $program nor on the PATH.\" >&2\n"
                  "    echo 'Install hookline again, or delete this hook.' >&2\n"
                  "    exit %d\n}\n"
                  "[ -x \"$program\" ] || program=hook-check\n%s\"$program\"",
                  EX_UNAVAILABLE, feed);
    if (config_path != NULL)
        add_quoted(script, " -c ", config_path);
    buffer_printf(script, " hook %s \"$@\" && exit $status\n", name);
}

static bool move(const char *from, const char *to, struct error *error) {
    return rename(from, to) == 0 ||
           fail(error, EX_CANTCREAT, "cannot move %s to %s: %s", from, to, strerror(errno));
}

static bool keep(const struct hooks *hooks, const char *name, struct error *error) {
    AUTO_FREE char *path = path_from(hooks->folder, name), *kept = path_from(hooks->kept, name);
    if (!exists(path) || is_ours(path) || calls_us(path))
        return true;
    /* Its own tool has written it again, over ours. The older one is not run, and is not lost. */
    for (int number = 1; exists(kept); number++) {
        AUTO_FREE char *older = xformat("%s.%d", kept, number);
        if (exists(older))
            continue;
        if (!move(kept, older, error))
            return false;
        say(older, "was kept before, and no longer runs");
    }
    if (!folder_make(hooks->kept, 0777, error) || !move(path, kept, error))
        return false;
    say(kept, "the hook that was there is kept here, and still runs");
    return true;
}

/* What a link in the kept folder holds, to be freed. */
static char *neighbour_link(const struct hooks *hooks, const char *name) {
    return xformat("..%s/%s", strrchr(hooks->folder, '/'), name);
}

static void link_neighbours(const struct hooks *hooks) {
    AUTO_LIST names = {0};
    if (!exists(hooks->kept))
        return;
    /* Git follows no symbolic link to one of these. */
    AUTO_FREE char *ignores = path_from(hooks->folder, ".gitignore");
    AUTO_FREE char *twin = path_from(hooks->kept, ".gitignore");
    if (link(ignores, twin) != 0 && errno != ENOENT && errno != EEXIST)
        complain("cannot link %s: %s", twin, strerror(errno));
    folder_list(hooks->folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        AUTO_FREE char *old = path_from(hooks->folder, name), *link = path_from(hooks->kept, name);
        AUTO_FREE char *target = neighbour_link(hooks, name);
        /* A copy of ours that another tool keeps, and runs, would call that tool again. */
        if (text_ends(name, ".sample") || is_ours(old))
            continue;
        if (symlink(target, link) != 0 && errno != EEXIST)
            complain("cannot link %s: %s", link, strerror(errno));
    }
}

static void unlink_neighbours(const struct hooks *hooks) {
    AUTO_LIST names = {0};
    folder_list(hooks->kept, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *link = path_from(hooks->kept, names.items[i]);
        AUTO_FREE char *ours = neighbour_link(hooks, names.items[i]);
        char target[PATH_MAX] = "";
        if (readlink(link, target, sizeof target - 1) > 0 && text_is(target, ours))
            unlink(link);
    }
    AUTO_FREE char *twin = path_from(hooks->kept, ".gitignore");
    unlink(twin);
    rmdir(hooks->kept);
}

static bool put(const char *path, const struct buffer *script, struct error *error) {
    AUTO_BUFFER present = {0};
    if (calls_us(path)) {
        say(path, "it calls hook-check already, so it stays");
        return true;
    }
    if (read_ours(path, &present) && text_is(present.data, script->data) &&
        access(path, X_OK) == 0) {
        say(path, "already installed");
        return true;
    }
    AUTO_FREE char *draft = xformat("%s.%ld", path, (long)getpid());
    int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0777);
    const bool written = file >= 0 && write_fully(file, script->data, script->length);
    close_descriptor(&file);
    if (!written || rename(draft, path) != 0) {
        error_set(error, EX_CANTCREAT, "cannot write %s: %s", path, strerror(errno));
        unlink(draft);
        return false;
    }
    say(path, "installed");
    return true;
}

static bool turn(const struct hooks *hooks, bool on, struct error *error) {
    AUTO_FREE char *said = git_line(GIT("config", "--local", SWITCH, on ? "true" : "false"), error);
    if (said != NULL)
        say(hooks->folder,
            on ? "other repositories may share it, so it checks only those in which "
                 "install was run"
               : "other repositories may share it, so its hooks stay, turned off for "
                 "this one; --all takes them out");
    return said != NULL;
}

/* Our scripts hold paths of this machine, which must not take the place of a project's files. */
static bool check_place(const struct hooks *hooks, const struct repository *repository,
                        struct error *error) {
    struct stat status;
    if (stat(hooks->folder, &status) == 0 && !S_ISDIR(status.st_mode))
        return fail(error, EX_CANTCREAT,
                    "Git looks for hooks in %s, which is not a folder; see core.hooksPath",
                    hooks->folder);
    if (!path_within(hooks->folder, repository->root))
        return true;
    AUTO_FREE char *tracked =
        git_line(GIT("--literal-pathspecs", "ls-files", "--", hooks->folder), error);
    return tracked != NULL && (*tracked == '\0' ||
                               fail(error, EX_CANTCREAT,
                                    "%s is committed, so it is left alone: in its hooks (" GIT_HOOKS
                                    "), add the line: hook-check hook NAME \"$@\" || exit",
                                    hooks->folder));
}

bool hooks_install(const struct repository *repository, const char *config_path,
                   struct error *error) {
    AUTO_FREE char *named = repository_path(repository, "hooks", error);
    AUTO(hooks_release) struct hooks hooks = {0};
    bool done = named != NULL && folder_make(named, 0777, error) &&
                hooks_find(&hooks, repository, error) && check_place(&hooks, repository, error);
    /* All move before any is written, since one may be a link to another. */
    for (size_t i = 0; done && i < hooks.names.count; i++)
        done = keep(&hooks, hooks.names.items[i], error);
    for (size_t i = 0; done && i < hooks.names.count; i++) {
        AUTO_FREE char *path = path_from(hooks.folder, hooks.names.items[i]);
        AUTO_BUFFER script = {0};
        write_script(&script, &hooks, hooks.names.items[i], config_path);
        done = put(path, &script, error);
    }
    if (hooks.folder != NULL)
        link_neighbours(&hooks);
    if (done && text_ends(hooks.folder, HUSKY))
        say(hooks.folder, "husky writes over these at each npm install; for good, add to "
                          ".husky/NAME the line: hook-check hook NAME \"$@\" || exit");
    return done && (!hooks.is_shared || turn(&hooks, true, error));
}

bool hooks_uninstall(const struct repository *repository, bool everywhere, struct error *error) {
    AUTO(hooks_release) struct hooks hooks = {0};
    if (!hooks_find(&hooks, repository, error))
        return false;
    if (hooks.is_shared && !everywhere)
        return turn(&hooks, false, error);
    for (size_t i = 0; i < hooks.names.count; i++) {
        AUTO_FREE char *path = path_from(hooks.folder, hooks.names.items[i]);
        AUTO_FREE char *kept = path_from(hooks.kept, hooks.names.items[i]);
        const bool restores = exists(kept);
        if (!is_ours(path))
            say(path, exists(path) ? "not ours, so it stays" : "not installed");
        else if (restores ? rename(kept, path) == 0 : unlink(path) == 0)
            say(path, restores ? "the hook that was there is back" : "removed");
        else
            return fail(error, EX_CANTCREAT, "cannot remove %s: %s", path, strerror(errno));
    }
    unlink_neighbours(&hooks);
    return true;
}

static bool finds_program(const char *script) {
    const char *line = strstr(script, PROGRAM_LINE);
    line = line != NULL ? line + strlen(PROGRAM_LINE) : "";
    AUTO_FREE char *value = xstrndup(line, strcspn(line, "\n"));
    AUTO_LIST words = {0};
    struct error unread;
    return words_split(value, "", &words, &unread) && words.count == 1 &&
           access(words.items[0], X_OK) == 0;
}

const char *hook_fault(const char *path) {
    AUTO_BUFFER script = {0};
    const bool is_thin = read_ours(path, &script);
    if (!exists(path))
        return "it is not installed";
    if (access(path, X_OK) != 0)
        return "it is not executable, so git passes over it";
    if (!is_thin && !calls_us(path))
        return "it is another hook, which does not run hook-check";
    if (is_thin && !finds_program(script.data))
        return "the hook-check that it names is gone";
    if (strstr(buffer_text(&script), SWITCH) == NULL)
        return NULL;
    struct error unset;
    AUTO_FREE char *setting = git_line(GIT("config", "--bool", SWITCH), &unset);
    return text_is(setting, "true") ? NULL : "it is shared, and not turned on for this repository";
}
