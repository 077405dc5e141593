/* Reading a [channel] whose type and keys may be written under any of their usual names. */
#pragma once

#include "config/ini.h"

/* The type's first name in the manual. No section (NULL) is "terminal". */
const char *config_channel_type(const struct config_section *channel);

/* The name under which the section gives a key, or key itself if it does not. */
const char *config_channel_key(const struct config_section *channel, const char *key);

/* Its value, or NULL. */
const char *config_channel_text(const struct config_section *channel, const char *key);

bool config_channel_same_key(const char *key, const char *other);

/* Reads "rate = 20/1m". If it is absent or malformed, returns false and sets nothing. */
bool config_channel_rate(const struct config_section *channel, int64_t *count, int64_t *window);
