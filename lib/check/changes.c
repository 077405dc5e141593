#include "check/changes.h"

#include "base/file.h"
#include "base/text.h"
#include "check/checklist.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MESSAGE_NAME "COMMIT_EDITMSG"
#define SCISSORS " ------------------------ >8 ------------------------\n"

enum { MESSAGE_LIMIT = 1024 * 1024 * 1024 }; /* With "commit -v" it holds the diff. */

static void change_release(struct change *change) {
    free(change->path);
    free(change->blob);
    free(change->interpreter);
    free(change->commit);
}

static void release_own(struct changes *changes) {
    for (size_t i = 0; i < changes->count; i++)
        change_release(&changes->all[i]);
    free(changes->all);
    free(changes->folder);
    free(changes->base);
}

void changes_release(struct changes *changes) {
    release_own(changes);
    if (changes->earlier != NULL)
        release_own(changes->earlier);
    free(changes->earlier);
}

static enum change_type type_of(mode_t mode) {
    return !S_ISREG(mode) ? CHANGE_OTHER : (mode & S_IXUSR) != 0 ? CHANGE_EXECUTABLE : CHANGE_FILE;
}

/* Takes ":OLD-MODE MODE OLD-BLOB BLOB STATUS", which has an old mode and blob for each parent. */
static bool add_change(struct changes *changes, const char *raw, const char *path,
                       struct error *error) {
    AUTO_LIST words = {0};
    list_split(&words, raw, " ");
    const size_t parents = strspn(raw, ":");
    if (words.count != 2 * parents + 3 || text_is(words.items[words.count - 1], "U"))
        return fail(error, EX_DATAERR, "%s is not merged yet: resolve it, and git add it", path);
    changes->all[changes->count++] =
        (struct change){.path = xstrdup(path),
                        .type = type_of((mode_t)strtol(words.items[parents], NULL, 8)),
                        .blob = xstrdup(words.items[words.count - 2])};
    return true;
}

/* Pairs of such a field and a path. A rename is a file at a new path. */
static bool read_differences(const char *base, struct list *fields, struct error *error) {
    return git_fields(GIT("diff", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames",
                          "--ignore-submodules=none", base != NULL ? base : "--",
                          base != NULL ? "--" : NULL),
                      NULL, fields, error);
}

static bool add_differences(struct changes *changes, const char *base, struct error *error) {
    AUTO_LIST fields = {0};
    if (!read_differences(base, &fields, error))
        return false;
    changes->all = xalloc(fields.count / 2 + 1, sizeof *changes->all);
    for (size_t i = 0; i + 1 < fields.count; i += 2) {
        if (!add_change(changes, fields.items[i], fields.items[i + 1], error))
            return false;
    }
    return true;
}

static int compare_to_item(const void *text, const void *item) {
    return strcmp(text, *(char *const *)item);
}

static bool sorted_has(const struct list *sorted, const char *text) {
    return sorted->count > 0 && bsearch(text, sorted->items, sorted->count, sizeof *sorted->items,
                                        compare_to_item) != NULL;
}

static bool keep_differences(struct changes *changes, const char *base, struct error *error) {
    AUTO_LIST fields = {0};
    if (!read_differences(base, &fields, error))
        return false;
    list_sort(&fields);
    size_t kept = 0;
    for (size_t i = 0; i < changes->count; i++) {
        if (sorted_has(&fields, changes->all[i].path))
            changes->all[kept++] = changes->all[i];
        else
            change_release(&changes->all[i]);
    }
    changes->count = kept;
    return true;
}

/* At pre-merge-commit there is no MERGE_HEAD yet. */
static void list_merged(const struct repository *repository, struct list *parents) {
    AUTO_FREE char *path = path_from(repository->folder, "MERGE_HEAD");
    AUTO_BUFFER merging = {0};
    struct error absent;
    if (file_read_text(path, MESSAGE_LIMIT, &merging, &absent)) {
        list_split(parents, buffer_text(&merging), "\n");
        return;
    }
    for (char **variable = environ; *variable != NULL; variable++) {
        const char *id = text_starts(*variable, GIT_MERGED) ? *variable + strlen(GIT_MERGED) : "";
        const size_t length = strspn(id, "0123456789abcdef");
        if (length > 0 && id[length] == '=')
            list_add_part(parents, id, length);
    }
}

bool changes_staged(struct changes *changes, const struct repository *repository,
                    struct error *error) {
    AUTO_LIST parents = {0};
    list_merged(repository, &parents);
    bool listed = add_differences(changes, NULL, error);
    for (size_t i = 0; i < parents.count && listed; i++)
        listed = keep_differences(changes, parents.items[i], error);
    return listed;
}

static bool list_named(const struct repository *repository, char *const *paths, struct list *names,
                       struct error *error) {
    if (*paths == NULL)
        return git_fields(GIT("ls-files", "-z"), NULL, names, error);
    AUTO_LIST argv = {0};
    list_split(&argv, "git --literal-pathspecs ls-files -zco --exclude-standard --error-unmatch --",
               " ");
    for (; *paths != NULL; paths++)
        list_adopt(&argv, path_from(repository->started, *paths));
    if (git_fields((const char *const *)argv.items, NULL, names, error))
        return true;
    error->message[strcspn(error->message, "\n")] = '\0';
    return fail(error, EX_NOINPUT, "%s", error->message);
}

bool changes_named(struct changes *changes, const struct repository *repository, char *const *paths,
                   struct error *error) {
    AUTO_LIST names = {0};
    AUTO_LIST in_lfs = {0};
    if (!list_named(repository, paths, &names, error) ||
        !git_fields(GIT("ls-files", "-z", ":(attr:filter=lfs)"), NULL, &in_lfs, error))
        return false;
    list_sort(&in_lfs);
    list_sort(&names);
    changes->place = CHANGES_IN_WORK_TREE;
    changes->folder = xstrdup(repository->root);
    changes->all = xalloc(names.count + 1, sizeof *changes->all);
    for (size_t i = 0; i < names.count; i++) {
        struct stat status;
        if (i > 0 && text_is(names.items[i], names.items[i - 1]))
            continue; /* One that is not merged is listed once for each side. */
        changes->all[changes->count++] = (struct change){
            .path = xstrdup(names.items[i]),
            .is_in_lfs = sorted_has(&in_lfs, names.items[i]),
            .type = lstat(names.items[i], &status) == 0 ? type_of(status.st_mode) : CHANGE_OTHER};
    }
    return true;
}

/* The ids of the commits that are not known, one to a line, to be freed; NULL is failure. */
static char *list_new(const char *option, const char *commit, const char *const known[],
                      struct error *error) {
    AUTO_LIST argv = {0};
    list_split(&argv, "git rev-list --ignore-missing", " ");
    list_add(&argv, option);
    list_add(&argv, commit);
    list_add(&argv, "--not");
    for (; *known != NULL; known++)
        list_add(&argv, *known);
    list_add(&argv, "--");
    return git_line((const char *const *)argv.items, error);
}

/* The known commits on which the new ones stand; the empty tree if they stand on none. */
static bool find_bases(const char *commit, const char *const known[], struct list *bases,
                       struct error *error) {
    AUTO_FREE char *printed = list_new("--boundary", commit, known, error);
    if (printed == NULL)
        return false;
    for (const char *at = printed; (at = strchr(at, '-')) != NULL; at++)
        list_add_part(bases, at + 1, strcspn(at + 1, "\n"));
    if (*printed == '\0' || bases->count > 0)
        return true;
    char *nothing = git_line(GIT("hash-object", "-t", "tree", "--stdin"), error);
    if (nothing != NULL)
        list_adopt(bases, nothing);
    return nothing != NULL;
}

bool changes_committed(struct changes *changes, const char *commit, const char *const known[],
                       const char *scratch, struct error *error) {
    AUTO_LIST bases = {0};
    if (!find_bases(commit, known, &bases, error))
        return false;
    if (bases.count == 0)
        return true;
    AUTO_FREE char *index = path_from(scratch, "index");
    setenv("GIT_INDEX_FILE", index, true);
    AUTO_FREE char *said = git_line(GIT("read-tree", "--no-recurse-submodules", commit), error);
    changes->base = xstrdup(bases.items[0]);
    bool listed = said != NULL && add_differences(changes, changes->base, error);
    for (size_t i = 1; i < bases.count && listed && changes->count > 0; i++)
        listed = keep_differences(changes, bases.items[i], error);
    return listed;
}

static int compare_to_change(const void *path, const void *change) {
    return strcmp(path, ((const struct change *)change)->path);
}

/* Git lists paths in order, unless diff.orderFile is set; then a version may be checked twice. */
static bool has_version(const struct changes *changes, const struct change *version) {
    const struct change *found = bsearch(version->path, changes->all, changes->count,
                                         sizeof *changes->all, compare_to_change);
    return found != NULL && text_is(found->blob, version->blob);
}

bool changes_add_earlier(struct changes *changes, const char *commit, const char *const known[],
                         struct error *error) {
    AUTO_FREE char *commits = list_new("--reverse", commit, known, error);
    AUTO_BUFFER input = {0};
    AUTO_LIST fields = {0};
    if (commits == NULL)
        return false;
    buffer_printf(&input, "%s\n", commits);
    if (!git_fields(GIT("diff-tree", "--stdin", "-r", "-c", "--root", "--raw", "-z", "--no-abbrev",
                        "--no-renames"),
                    &input, &fields, error))
        return false;
    struct changes *earlier = changes->earlier = xalloc(1, sizeof *earlier);
    earlier->all = xalloc(fields.count / 2 + 1, sizeof *earlier->all);
    for (size_t i = 0, heading = 0; i + 1 < fields.count; i++) {
        if (*fields.items[i] != ':') { /* A commit's id comes before its changes. */
            heading = i;
            continue;
        }
        if (!add_change(earlier, fields.items[i], fields.items[i + 1], error))
            return false;
        i++;
        struct change *added = &earlier->all[earlier->count - 1];
        added->commit = xstrdup(fields.items[heading]);
        if (has_version(changes, added))
            change_release(&earlier->all[--earlier->count]);
    }
    return true;
}

bool changes_message(struct changes *changes, const char *path, const char *scratch,
                     struct error *error) {
    AUTO_BUFFER written = {0};
    AUTO_BUFFER message = {0};
    if (!file_read_text(path, MESSAGE_LIMIT, &written, error))
        return false;
    /* That is how git says that no editor was used, in which case it keeps lines that begin #. */
    const bool was_edited = !text_is(getenv("GIT_EDITOR"), ":");
    const char *cut = was_edited ? strstr(buffer_text(&written), SCISSORS) : NULL;
    if (cut != NULL)
        buffer_cut(&written, (size_t)(cut - written.data));
    if (!git_read(GIT("stripspace", was_edited ? "--strip-comments" : NULL), &written, &message,
                  error))
        return false;
    changes->place = CHANGES_IN_MESSAGE;
    changes->folder = xstrdup(scratch);
    changes->all = xalloc(1, sizeof *changes->all);
    changes->all[changes->count++] = (struct change){.path = xstrdup(MESSAGE_NAME)};
    AUTO_FREE char *copy = path_from(scratch, MESSAGE_NAME);
    AUTO_CLOSE int file = open(copy, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return (file >= 0 && write_fully(file, message.data, message.length)) ||
           fail(error, EX_CANTCREAT, "%s: %s", copy, strerror(errno));
}

void selection_release(struct selection *selection) {
    free((void *)selection->files);
}

void changes_select(const struct changes *changes, const struct config_section *group,
                    struct selection *selection) {
    AUTO_LIST files = {0};
    AUTO_LIST interpreters = {0};
    AUTO_LIST excluded = {0};
    if (changes->place != CHANGES_IN_MESSAGE) {
        config_list(group, "files", &files);
        config_list(group, "interpreters", &interpreters);
        config_list(group, "exclude", &excluded);
        config_list(config_find(group->config, "check", ""), "exclude", &excluded);
    }
    const bool takes_all = files.count + interpreters.count == 0;
    *selection = (struct selection){.changes = changes,
                                    .files = xalloc(changes->count + 1, sizeof(struct change *)),
                                    .is_touched = takes_all};
    for (size_t i = 0; i < changes->count; i++) {
        const struct change *change = &changes->all[i];
        const bool is_wanted =
            takes_all || globs_fit(&files, change->path) ||
            (change->interpreter != NULL && globs_fit(&interpreters, change->interpreter));
        if (!is_wanted || globs_fit(&excluded, change->path))
            continue;
        selection->is_touched = true;
        if (change->type != CHANGE_OTHER)
            selection->files[selection->count++] = change;
    }
}

void selection_paths(const struct selection *selection, struct list *paths) {
    for (size_t i = 0; i < selection->count; i++)
        list_add(paths, selection->files[i]->path);
}
