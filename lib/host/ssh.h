/* How ssh is called, and what its failures mean. For lib/host alone. */
#pragma once

#include "host/host.h"

/* ssh prints this line itself, once it is let in and before it asks for any command. */
#define SSH_CONNECTED "hookline-connected"

/* The far side prints this line if it ran what we asked for, rather than a forced command. */
#define SSH_UNFORCED "hookline-unforced"

enum { SSH_FAILED = 255 };

/* The caller frees these. */
char *ssh_key_path(const struct config_section *host, enum host_errand errand);
char *ssh_known_hosts_path(const struct config_section *host);

int64_t ssh_connect_timeout(const struct config_section *host);

/* Fills an empty list, from the configuration alone. */
bool ssh_arguments(const struct config_section *host, enum host_errand errand, struct list *argv,
                   struct error *error);

/* For the child, just before it becomes ssh. */
bool ssh_prepare(const void *unused);

/* Says why ssh was not let in, going by what it printed. Returns false. */
bool ssh_blame_connection(const struct config_section *host, enum host_errand errand,
                          const char *errors, struct error *error);

/* Whether the forced command may have started, going by how it ended. */
bool ssh_check_command(const struct config_section *host, enum host_errand errand,
                       const struct process_result *result, struct error *error);

/* The last line that says anything, made visible and short. The caller frees it. */
char *ssh_last_words(const char *errors);
