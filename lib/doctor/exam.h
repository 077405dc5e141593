/* What the checks share, with those of lib/wiring. */
#pragma once

#include "base/process.h"
#include "config/config.h"
#include "doctor/doctor.h"
#include "ledger/ledger.h"

struct exam {
    enum doctor_depth depth;
    struct config config;
    struct ledger *ledger; /* NULL if there is none, or it cannot be opened. */
    json_t *findings;
    const char *check; /* The name of the one that is running. */
};

enum result { RESULT_OK, RESULT_SKIPPED, RESULT_WARN, RESULT_FAIL };

/* Adds a finding; subject may be NULL. Returns it, borrowed, to be given to exam_advise. */
json_t *exam_find(struct exam *exam, enum result result, const char *subject, const char *format,
                  ...) PRINTF_LIKE(4, 5);
void exam_advise(json_t *finding, const char *format, ...) PRINTF_LIKE(2, 3);

/* Prints them, and fails with EX_CONFIG if any is a failure. */
bool exam_report(const json_t *findings, bool as_text, struct error *error);

/* Whether some program has made that table yet. */
bool exam_has_table(const struct exam *exam, const char *table);

/*
 * Runs one of our programs under the configuration. words ends in NULL. Returns an array of the
 * JSON lines that it printed, and leaves its status and its last complaint in outcome.
 */
json_t *exam_run(const struct exam *exam, const char *const words[], const char *input,
                 struct error *outcome);

/* Whether a secret is set; if not, cause says why. At a glance no secret's file is opened. */
bool exam_has_secret(const struct exam *exam, const struct config_section *section,
                     const struct config_entry *entry, struct error *cause);

/* Each fails only if it could not look. In files.c: */
bool check_modes(struct exam *exam, struct error *error);
bool check_secrets(struct exam *exam, struct error *error);
bool check_sources(struct exam *exam, struct error *error);
bool check_signers(struct exam *exam, struct error *error);

/* In peers.c: */
bool check_door(struct exam *exam, struct error *error);
bool check_sandbox(struct exam *exam, struct error *error);
bool check_channels(struct exam *exam, struct error *error);
bool check_models(struct exam *exam, struct error *error);

/* In state.c: */
bool check_ledger(struct exam *exam, struct error *error);
bool check_backlog(struct exam *exam, struct error *error);
bool check_checkpoint(struct exam *exam, struct error *error);
bool check_disk(struct exam *exam, struct error *error);
