/* Arguments that are programs themselves. A rule names their language as "@sed", "@sql" ... */
#pragma once

#include <stdbool.h>

struct guard;

bool language_exists(const char *name);
bool language_reads(struct guard *guard, const char *name, const char *shape);

/* These take text with no holes. */
bool awk_reads(struct guard *guard, const char *program);
bool mongo_reads(struct guard *guard, const char *script);
bool sed_reads(struct guard *guard, const char *script);
bool sql_reads(struct guard *guard, const char *statements);
bool psql_reads(struct guard *guard, const char *statements);   /* With commands such as \dt. */
bool sqlite_reads(struct guard *guard, const char *statements); /* With those such as .tables. */

/* After the [ of a regular expression's set: where it ends, or NULL if it is not closed. */
const char *regex_set_end(const char *at);
