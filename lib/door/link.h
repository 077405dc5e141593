/* A button's link. Chat apps and mail scanners fetch links unasked, so only a POST acts. */
#pragma once

#include "door/intake.h"
#include "http/service.h"

/* Fills in the reply, a refusal included. Fails only for a fault of ours, which may pass. */
bool link_answer(struct intake *intake, const struct settings *settings, const char *token,
                 struct http_exchange *exchange, struct error *error);
