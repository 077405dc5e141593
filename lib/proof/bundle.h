/* The files of an export, and the signed list that holds them together. See hookline-audit(7). */
#pragma once

#include "ledger/node.h"
#include "proof/tell.h"

#include <stdio.h>

#define BUNDLE_NAMESPACE "hookline-export"
#define BUNDLE_SUMS "SHA256SUMS"
#define BUNDLE_SIGNATURE BUNDLE_SUMS ".sig"
#define BUNDLE_SCOPE "scope.json"
#define BUNDLE_CHAIN "chain.jsonl"
#define BUNDLE_RECORDS "records.jsonl"
#define BUNDLE_SUMMARY "summary.txt"

enum { BUNDLE_FORMAT = 1, BUNDLE_TEXT_LIMIT = 256 * 1024 * 1024 };

/* The places in a line of the chain; see verify_describe. */
enum { LINK_POSITION, LINK_ID, LINK_KIND, LINK_AT, LINK_EPISODE, LINK_DIGEST = 7 };

void bundle_close(FILE **stream);
bool bundle_open(FILE **stream, const char *folder, const char *name, const char *mode,
                 struct error *error);

/* Reads one of its files, if that is a plain file. */
bool bundle_read(const char *folder, const char *name, struct buffer *text, struct error *error);

/* Whether an export with that scope must hold a record of that time and episode. */
bool bundle_covers(const json_t *scope, const char *at, const char *episode);

/* Whether that is the record that the episode is named after, and so its first event. */
bool bundle_opens(const char *id, const char *episode);

/* Lists every file in the folder, and signs the list. */
bool bundle_seal(const char *folder, const struct node_key *key, struct error *error);

/*
 * Tells a fault unless the key signed the list, and one for each file that was changed, removed or
 * added since. Fails only if it cannot look.
 */
bool bundle_check_seal(const char *folder, const struct node_key *key, struct teller *teller,
                       struct error *error);
