/* An approval as plain files, from which OpenSSH and coreutils alone confirm it. */
#pragma once

#include "ledger/ledger.h"

#include <jansson.h>

/* A new object of file names and their text. For a signed plan, proposal is NULL. */
json_t *export_files(const json_t *approval, const json_t *proposal);

/* Writes such an object under a folder, making folders as needed. Overwrites nothing. */
bool export_write(const char *folder, json_t *files, struct error *error);

/* typed is, or begins, the id of an approval or of its proposal. Overwrites nothing. */
bool export_approval(struct ledger *ledger, const char *typed, const char *folder,
                     struct error *error);
