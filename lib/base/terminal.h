/* The terminal of the person who runs us. */
#pragma once

#include <stdbool.h>

/* Whether a descriptor is a terminal that shows colour, and $NO_COLOR does not forbid it. */
bool terminal_takes_colour(int descriptor);

enum consent { CONSENT_GIVEN, CONSENT_REFUSED, CONSENT_NO_TERMINAL };

/* Asks on the terminal itself, so that no pipe can answer for the person. Adds " [y/N] ". */
enum consent terminal_ask(const char *question);
