/*
 * Asking a model about a diff. hook-check makes the request, and has hook-judge answer it, so that
 * no other commit waits for libcurl to load.
 */
#pragma once

#include "config/config.h"

#define REVIEW_VERB "review-diff"

/*
 * Reads {diff, guidance[], ms} on stdin, where the diff is redacted and ms is the time that is
 * left, and prints {findings[], model, cost_usd, cached}.
 */
bool review_answer(const struct config *config, struct error *error);
