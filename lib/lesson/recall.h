/* What an agent is told as it starts: a coding agent's sub-agent, or a role of the investigator. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"
#include "secret/redact.h"

struct recall {
    struct ledger *ledger;
    const struct config *config;
    struct redactor *redactor;
    const char *role; /* As for lessons_match. */
    json_t *given;    /* An array that gets the id of each lesson told; or NULL. */
};

/* Adds a paragraph with the few lessons that match the task, or nothing. */
bool recall_lessons(const struct recall *recall, const char *task, struct buffer *out,
                    struct error *error);
