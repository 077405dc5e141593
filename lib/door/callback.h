/* A chat platform's word that someone pressed a button. */
#pragma once

#include "door/intake.h"
#include "http/service.h"
#include "press/platform.h"

/* Fills in the reply, a refusal included. Fails only for a fault of ours, which may pass. */
bool callback_answer(struct intake *intake, const struct settings *settings,
                     const struct platform *platform, struct http_exchange *exchange,
                     struct error *error);
