/* The plain files that people keep for the investigator: its methodology, and each memory. */
#pragma once

#include "base/buffer.h"
#include "config/config.h"

enum { NOTES_LIMIT = 64 * 1024 };

/* memory.md, or memory/ROLE.md unless role is NULL or empty. The caller frees it. */
char *notes_memory_path(const struct config *config, const char *role);

/* Each fills an empty buffer. With no file, a memory is empty and the methodology is ours. */
bool notes_read_memory(const struct config *config, const char *role, struct buffer *text,
                       struct error *error);
bool notes_read_methodology(const struct config *config, struct buffer *text, struct error *error);

/* Whether a memory says this already, in any case or punctuation. */
bool notes_hold(const char *memory, const char *line);

/* What two spellings of one line have in common. The caller frees it. */
char *notes_gist(const char *line);
