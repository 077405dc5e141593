/* Lessons for the investigator and its roles; see hookline-lessons(7). */
#pragma once

#include "agent/dialogue.h"

/*
 * Says a first message, and before it the lessons that match the alert, a person's question and
 * the task, which may be NULL. Their ids go into the report.
 */
void lessons_say_with(struct dialogue *dialogue, const char *opening, const char *task);
