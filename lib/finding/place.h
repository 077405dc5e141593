/* Where a file lies, so that it has one name whoever speaks of it, and from wherever. */
#pragma once

/*
 * The name, from root, of a file that was named from folder; if it lies outside root, its absolute
 * name. Both are absolute, and the file need not exist. The caller frees the result.
 */
char *place_name(const char *file, const char *folder, const char *root);

struct place {
    char *top;        /* Of the work tree; outside any, the folder itself. */
    char *repository; /* The top of the main work tree, which its other work trees share. */
};

#define AUTO_PLACE __attribute__((cleanup(place_release))) struct place

/* Of an absolute folder. It reads Git's files, and starts no program. */
struct place place_find(const char *folder);
void place_release(struct place *place);
