/* Ids: 10 characters of time and 16 of chance or of a hash, so that they sort by time. */
#pragma once

#include <stddef.h>

/*
 * Ours are 26 characters, and an event's a few more. Another program's may be anything that fits.
 */
enum { ID_SIZE = 160 };

struct id {
    char text[ID_SIZE];
};

/* A new id, which sorts after every other that this thread has made. */
struct id id_fresh(void);

/* The id of what is done for a purpose because of cause: the same every time it is asked for. */
struct id id_derive(const char *cause, const char *purpose);

/* The id of the event at a place, from 0, in a receipt's payload. */
struct id id_at_place(const char *receipt, size_t place);

/* Text that is too long is cut; NULL gives the empty id. */
struct id id_from(const char *text);
