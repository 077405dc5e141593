/* The command line "hook-guard run -- COMMAND", which stands in for a rewrite. */
#pragma once

/* The line that runs command through this very program. config_path may be NULL. To be freed. */
char *runline_make(const char *command, const char *config_path);

/*
 * The command inside, if the line is that and nothing more, and names this program by its exact
 * path; otherwise NULL. To be freed.
 */
char *runline_unwrap(const char *line, const char *config_path);

/* One operand is shell text, and several are an argv. To be freed. */
char *runline_command(char *const *operands);
