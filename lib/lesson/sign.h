/* Which lines of a command's output tell of a failure. */
#pragma once

/* A cause says what went wrong; a verdict only that something did. */
enum sign { SIGN_NONE, SIGN_VERDICT, SIGN_CAUSE };

enum sign sign_of(const char *line);

/* The strongest sign in a line, harmless or not, and where it stands. */
enum sign sign_find(const char *line, const char **place);
