/* The one scale for a sender's level and a verdict's importance. */
#pragma once

enum level { LEVEL_INFO, LEVEL_LOW, LEVEL_MEDIUM, LEVEL_HIGH, LEVEL_CRITICAL };

const char *level_name(enum level level);

/* Takes the five names as records spell them; anything else gives absent. */
enum level level_from_name(const char *name, enum level absent);
