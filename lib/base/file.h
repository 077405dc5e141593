/* Descriptors, whole files and paths. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

#include <sys/types.h>

#define AUTO_CLOSE AUTO(close_descriptor)

/* Closes *descriptor unless it is negative, and sets it to -1. Keeps errno. */
void close_descriptor(int *descriptor);

/* Writes everything, through interruptions and short writes. On failure errno says why. */
bool write_fully(int descriptor, const void *bytes, size_t length);

/* Adds what one read gives, up to size bytes. Returns as read(2) does. */
ssize_t read_into(int descriptor, struct buffer *buffer, size_t size);

/* The same for a pipe that does not block, and is closed at its end. Returns how much it added. */
size_t read_ready(int *descriptor, struct buffer *buffer);

/* Reads a file of at most limit bytes into an empty buffer, as UTF-8 with no byte order mark. */
bool file_read_text(const char *path, size_t limit, struct buffer *contents, struct error *error);

/* The same for what is open already. The name is for errors. */
bool descriptor_read_text(int descriptor, const char *name, size_t limit, struct buffer *contents,
                          struct error *error);

/* The same for stdin. /dev/stdin will not do: it cannot be opened on a socket or another's pipe. */
bool stdin_read_text(size_t limit, struct buffer *contents, struct error *error);

/* Makes a file that must not exist yet. */
bool file_create(const char *path, mode_t mode, const void *bytes, size_t length,
                 struct error *error);

/* Makes a folder and any missing parents, each with the given mode. */
bool folder_make(const char *path, mode_t mode, struct error *error);

/* Adds the names in a folder that do not begin with a dot, sorted; none if it cannot be read. */
void folder_list(const char *path, struct list *names);

/* The caller frees what these return. */
char *path_folder(const char *path);
char *path_from(const char *folder, const char *path); /* An absolute path stays as it is. */
char *path_absolute(const char *path);                 /* Links are resolved where it exists. */
char *path_beside_program(const char *relative);
char *path_shipped(const char *name); /* Of data that comes with the programs. */

/* Whether path is folder or lies under it, going by their names alone. */
bool path_within(const char *path, const char *folder);

/* Whether any part of path is "..". */
bool path_climbs(const char *path);

/* Removes a folder and all in it, following no link, until something cannot be removed. */
void folder_remove(const char *path);
