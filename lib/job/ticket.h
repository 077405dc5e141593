/*
 * What a run's hooks need in order to report: a private folder that holds the files "ticket",
 * "sequence" and "socket". The agent's environment names the folder and never holds the token, so
 * the token does not end up in a transcript, and no CLI's filter for secrets takes it away.
 */
#pragma once

#include "record/id.h"
#include "json/field.h"

struct ticket {
    char *folder;
    json_t *run;     /* What every callback says: run, token, agent, folder, pid, perhaps level. */
    json_t *capture; /* The events whose bodies are sent. */
    char *door;      /* The fallback's socket. */
};

#define AUTO_TICKET AUTO(ticket_release) struct ticket

void ticket_release(struct ticket *ticket);

/* Adds an id and a token to ticket->run, and makes the folder. */
bool ticket_issue(struct ticket *ticket, struct error *error);
void ticket_destroy(const struct ticket *ticket);

/* Names the folder in our environment; NULL takes away that of an outer run. */
void ticket_export(const char *folder);

/* The folder that the environment names, or NULL. */
const char *ticket_folder_at_hand(void);

/* Fails with EX_NOINPUT if the run is over. */
bool ticket_read(struct ticket *ticket, const char *folder, struct error *error);

/* A number above all that were taken before, from 1. It never waits for another taker. */
bool ticket_take_sequence(const struct ticket *ticket, int64_t *sequence, struct error *error);

/* The receiver's socket. The caller frees it. */
char *ticket_socket(const struct ticket *ticket);

/* An id is a time and a hash of the token, so anyone can check a token and nobody need keep one. */
bool ticket_proves(const char *run, const char *token);
