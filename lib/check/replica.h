/* What is staged, written out in a scratch folder, so that no command need see the work tree. */
#pragma once

#include "check/changes.h"

/*
 * Makes the folder, with every file of the index and a link to each path that the checklist
 * borrows. It is a work tree of its own whose HEAD is at head, so that a command may ask git about
 * it, and can change neither the real index nor the real files by doing so.
 */
bool replica_make(const char *folder, const struct repository *repository,
                  const struct changes *changes, const struct config *checklist, const char *head,
                  struct error *error);
