/* The tool call in a payload, and the loose matching of names by which payloads are read. */
#pragma once

#include "hook/event.h"

/* Whether name, in lower case and without "_" and "-", is among aliases, with spaces between. */
bool hook_name_is(const char *name, const char *aliases);

/* The member, other than null, with the earliest of such aliases; NULL or "" if there is none. */
const json_t *hook_member(const json_t *object, const char *aliases);
const char *hook_member_text(const json_t *object, const char *aliases);

/* A copy that lives as long as the event. */
const char *hook_keep(struct hook_event *event, const char *text);

/* Fills in as much of the tool call as there is. Fails if that is too little to decide on. */
bool hook_tool_read(struct hook_event *event, struct error *error);

/* The member of the input that holds the command as one string, or NULL if none does. */
const char *hook_command_key(const struct hook_event *event);
