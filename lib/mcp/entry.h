/* How to reach one server: its part of mcp.json and its section, with variables filled in. */
#pragma once

#include "secret/redact.h"

/* The caller sets the first group, which must outlive it. */
struct mcp_entry {
    const char *name;
    const struct config *config;
    const struct config_section *section; /* May be NULL. */
    struct redactor *redactor;

    char *url; /* NULL for one that we start. */
    struct list headers;
    struct list argv;
    struct list environment; /* NAME=value; of two with one name, the later counts. */
    char *folder;
};

/* Teaches the redactor its secrets. No error holds one. */
bool mcp_entry_read(struct mcp_entry *entry, json_t *written, struct error *error);
void mcp_entry_release(struct mcp_entry *entry);
