/* The runs that are kept, and what recurs in them. */
#pragma once

#include "config/config.h"
#include "finding/result.h"

/* Spools the run and its findings, redacted. It never waits; a failure is a line on stderr. */
void history_keep(const struct config *config, const struct check_run *run);

struct history_question {
    const char *repository;   /* As place_find gives it. */
    const struct list *files; /* Files or folders, named from the top; none stands for all. */
    int64_t since;            /* 0 is for ever. */
    int64_t latest;           /* How many of the ledger's findings to look at; 0 is all. */
    int64_t patience;
};

/*
 * Fills an array with a "recurrence" record for each tool and code, the most frequent first. It
 * reads the spool as well as the ledger, and creates neither.
 */
bool history_rank(const struct config *config, const struct history_question *question,
                  json_t *ranked, struct error *error);
