/*
 * Runbook drafts, which wait in the ledger, and the versions of a saved runbook, which are files:
 * runbooks/NAME/.versions/N.md, counting from 1.
 */
#pragma once

#include "learn/revision.h"

/* Fails unless a distilled runbook may take that name: it must not replace one of another kind. */
bool draft_check_name(const struct config *config, const char *name, struct error *error);

/* Keeps, in the open batch, a "draft" record that has target and text, in place of any namesake. */
bool draft_keep(struct ledger *ledger, json_t *draft, struct error *error);

/* Appends the drafts that wait, each with target (its name), text, digest, report and notes. */
bool drafts_list(struct ledger *ledger, json_t *drafts, struct error *error);

/* Leaves a new reference, or NULL if none of that name waits. */
bool draft_load(struct ledger *ledger, const char *name, json_t **draft, struct error *error);

/* As suggestion_accept and suggestion_drop. */
bool draft_save(const struct reviser *reviser, const char *name, const char *digest,
                struct error *error);
bool draft_drop(const struct reviser *reviser, const char *name, const char *digest,
                struct error *error);

/* Appends a "version" record for each earlier version: version, at, path, digest and text. */
bool versions_list(const struct config *config, const char *name, json_t *versions,
                   struct error *error);

/* Puts an earlier version back, or the latest if version is NULL. What it replaces is kept too. */
bool version_restore(const struct reviser *reviser, const char *name, const char *version,
                     struct error *error);
