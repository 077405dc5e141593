/*
 * Phrases describe commands, in users' rules and in ours: "git push -f|--force !--dry-run".
 * Each word has choices with | between, which may hold wildcards. The first is the program.
 *   operand   must be the next operand; one that follows an option may be skipped, as its value
 *   ...       skips any number of operands
 *   -option   must be anywhere; "-f" is also found in "-uf", and "--force" in "--force=yes"
 *   !word     must be nowhere
 */
#pragma once

#include <stdbool.h>

bool phrase_fits(const char *phrase, const char *program, const char *const *arguments);

/* Whether text fits one of the choices, which end at a space. */
bool choices_fit(const char *choices, const char *text);

/* Whether some argument fits the choices, taken as options if they start with a dash. */
bool arguments_have(const char *const *arguments, const char *choices);
