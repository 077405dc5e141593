/* The OpenClaw contract: start an investigation, read its report, go on with it, stop it. */
#pragma once

#include "door/intake.h"
#include "http/service.h"

#define API_START_PATH "/hooks/agent"
#define API_SESSIONS_PATH "/sessions/"

/* Fills in the reply, unless it fails, which only the ledger can cause. The caller checks tokens.
 */
bool api_answer(struct intake *intake, const struct settings *settings,
                struct http_exchange *exchange, struct error *error);
