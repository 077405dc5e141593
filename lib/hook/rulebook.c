/* A repository may be anybody's, so its file is read with a schema in which nothing loosens. */
#include "hook/rules.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/text.h"
#include "config/keys.h"
#include "danger/path.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { POLICY_LIMIT = 256 * 1024 };

static bool read_policy(struct config *policy, const char *path, struct error *error) {
    /* Through a link, an error could quote a line of any file to the model. */
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return fail(error, EX_CONFIG, "%s: not a plain file", path);
    AUTO_BUFFER text = {0};
    if (!file_read_text(path, POLICY_LIMIT, &text, error))
        return fail(error, EX_CONFIG, "%s", error->message);
    if (strlen(buffer_text(&text)) != text.length)
        return fail(error, EX_CONFIG, "%s: not a text file: it holds a NUL byte", path);
    return config_parse(policy, path, buffer_text(&text), repository_sections, error) &&
           config_check_guard(policy, error);
}

static bool add_nearest(struct rulebook *book, const char *place, struct error *error) {
    AUTO_FREE char *folder = path_nearest_with(place, REPOSITORY_POLICY);
    if (folder == NULL)
        return true;
    AUTO_FREE char *path = path_tidy(folder, REPOSITORY_POLICY);
    for (size_t i = 1; i < book->count; i++) {
        if (text_is(book->files[i]->path, path))
            return true;
    }
    if (book->count > MOST_POLICIES)
        return fail(error, EX_CONFIG, "the call reaches into more than %d repositories",
                    MOST_POLICIES);
    struct config *policy = &book->repositories[book->count - 1];
    book->files[book->count++] = policy;
    return read_policy(policy, path, error);
}

bool rulebook_load(struct rulebook *book, const struct config *config,
                   const struct hook_event *event, struct error *error) {
    book->files[book->count++] = config;
    book->root = path_nearest_with(event->cwd, ".git");
    /* A home that is a repository of dotfiles is not the project. */
    if (book->root == NULL || path_within(environment_home(), book->root)) {
        free(book->root);
        book->root = path_real("/", event->cwd);
    }
    if (config->fault != NULL)
        return fail(error, EX_CONFIG, "%s", config->fault);
    if (!add_nearest(book, event->cwd, error) ||
        (!text_is(event->folder, event->cwd) && !add_nearest(book, event->folder, error)))
        return false;
    for (size_t i = 0; i < event->paths.count; i++) {
        AUTO_FREE char *path = path_from(event->cwd, event->paths.items[i]);
        if (!add_nearest(book, path, error))
            return false;
    }
    return true;
}

void rulebook_release(struct rulebook *book) {
    for (size_t i = 1; i < book->count; i++)
        config_release(&book->repositories[i - 1]);
    free(book->root);
}

bool rulebook_says(const struct rulebook *book, const char *key, const char *word) {
    AUTO_LIST words = {0};
    for (size_t i = 0; i < book->count; i++)
        config_list(config_find(book->files[i], "guard", ""), key, &words);
    return list_has(&words, word);
}
