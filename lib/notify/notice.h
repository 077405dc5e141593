/* Cards that the notifier makes of its own accord. Each function returns a new one. */
#pragma once

#include "base/list.h"

#include <jansson.h>
#include <stdint.h>

/* Both are made of the verdict's card. Reminders are numbered from 1. */
json_t *notice_reminder(const json_t *verdict, int64_t number, int64_t waited);
json_t *notice_escalation(const json_t *verdict, int64_t waited);

/* The escalation that follows the card of a rejected fix. The verdict's card may be NULL. */
json_t *notice_rejected(const json_t *verdict, const json_t *rejection);

/* Alarms about a channel. cause makes the id; titles are of the first few of count dead cards. */
json_t *notice_dead_letters(const char *cause, const char *channel, const char *reason,
                            int64_t count, const struct list *titles);
json_t *notice_outage(const char *channel, const char *reason, int64_t since);

json_t *notice_test(const char *channel);
