#include "probe/shelf.h"

#include "base/file.h"
#include "probe/fit.h"

#include <unistd.h>

void shelf_release(struct shelf *shelf) {
    list_release(&shelf->names);
    list_release(&shelf->paths);
}

static void shelve_folder(struct shelf *shelf, const char *folder) {
    AUTO_LIST names = {0};
    folder_list(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = xformat("%s/%s/SKILL.md", folder, names.items[i]);
        if (!list_has(&shelf->names, names.items[i]) && access(path, F_OK) == 0) {
            list_add(&shelf->names, names.items[i]);
            list_add(&shelf->paths, path);
        }
    }
}

void shelf_fill(struct shelf *shelf, const struct config *config) {
    AUTO_FREE char *own = path_from(config->folder, "runbooks");
    AUTO_FREE char *shipped = path_shipped("runbooks");
    shelve_folder(shelf, own);
    shelf->own = shelf->names.count;
    shelve_folder(shelf, shipped);
}

void runbook_choose(struct runbook *runbook, const struct config *config, const json_t *event,
                    struct list *faults) {
    AUTO_SHELF shelf = {0};
    shelf_fill(&shelf, config);
    struct fit best = {0};
    size_t chosen = 0;
    struct error error;
    for (size_t i = 0; i < shelf.paths.count; i++) {
        AUTO_RUNBOOK candidate = {0};
        if (!runbook_load(&candidate, shelf.paths.items[i], &error)) {
            list_add(faults, error.message);
            continue;
        }
        const struct fit fit = fit_of(config_find(&candidate.rules, "", ""), i < shelf.own, event);
        if (runbook_diagnosis(&candidate) == NULL && fit_beats(fit, best)) {
            best = fit;
            chosen = i;
        }
    }
    if (best.grade == FIT_NONE)
        return;
    /* Parsed rules must not move, so the best is read again into its place. */
    if (runbook_load(runbook, shelf.paths.items[chosen], &error))
        runbook->name = xstrdup(shelf.names.items[chosen]);
    else
        list_add(faults, error.message);
}
