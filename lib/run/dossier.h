/* All that is on record about one run, for "list" and "show". */
#pragma once

#include "run/queue.h"

struct dossier {
    json_t *summary;  /* A record of kind "run": its state, its title and its bill so far. */
    json_t *report;   /* NULL until it has one. */
    json_t *proposal; /* NULL unless it made one. */
    json_t *calls;
};

#define AUTO_DOSSIER AUTO(dossier_release) struct dossier

void dossier_release(struct dossier *dossier);

/* For a list: once a run has a report, which holds its bill, its calls are left unread. */
bool dossier_skim(const struct queue *queue, const char *id, struct dossier *dossier,
                  struct error *error);
bool dossier_load(const struct queue *queue, const char *id, struct dossier *dossier,
                  struct error *error);
