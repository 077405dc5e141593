/* The files that a run is about. Each way to fill a zeroed set works at the repository's top. */
#pragma once

#include "check/git.h"
#include "config/ini.h"

enum change_type {
    CHANGE_FILE,
    CHANGE_EXECUTABLE,
    CHANGE_OTHER /* Gone, a link or a submodule. */
};

struct change {
    char *path;
    enum change_type type;
    char *blob;        /* The id of its contents; NULL if they are on disk. */
    char *interpreter; /* What its #! line names, if it has no extension and that was looked for. */
    char *commit;      /* That made this version, if it is one of the earlier ones; or NULL. */
    bool is_in_lfs;    /* It is on disk, and Git would store only a pointer to it. */
};

enum changes_place {
    CHANGES_IN_INDEX,
    CHANGES_IN_WORK_TREE,
    CHANGES_IN_MESSAGE,
};

struct changes {
    enum changes_place place;
    char *folder; /* Where the paths start, if the contents are on disk. */
    char *base;   /* What a diff starts from; NULL for HEAD. */
    struct change *all;
    size_t count;
    struct changes *earlier; /* Versions that only the commits on the way hold; or NULL. */
};

#define AUTO_CHANGES AUTO(changes_release) struct changes

void changes_release(struct changes *changes);

/* What is staged. In a merge, only what differs from every parent: the rest is committed work. */
bool changes_staged(struct changes *changes, const struct repository *repository,
                    struct error *error);

/* The work tree's files at those paths, ignored ones aside; with none, all that are tracked. */
bool changes_named(struct changes *changes, const struct repository *repository, char *const *paths,
                   struct error *error);

/*
 * What a commit changes beyond what the revisions in known (which ends in NULL) already hold; base
 * stays NULL if they hold the commit itself. From here on, git's index is a private one in scratch.
 */
bool changes_committed(struct changes *changes, const char *commit, const char *const known[],
                       const char *scratch, struct error *error);

/* After that, sets earlier: the other versions of files that those new commits hold, oldest first.
 */
bool changes_add_earlier(struct changes *changes, const char *commit, const char *const known[],
                         struct error *error);

/* The message in a file, as git will store it, written to scratch as COMMIT_EDITMSG. */
bool changes_message(struct changes *changes, const char *path, const char *scratch,
                     struct error *error);

/* Some of a set's changes, borrowed. */
struct selection {
    const struct changes *changes;
    const struct change **files; /* The plain files. */
    size_t count;
    bool is_touched; /* Some path is the group's, even if only that of a deletion. */
};

#define AUTO_SELECTION AUTO(selection_release) struct selection

void selection_release(struct selection *selection);
void changes_select(const struct changes *changes, const struct config_section *group,
                    struct selection *selection);
void selection_paths(const struct selection *selection, struct list *paths);
