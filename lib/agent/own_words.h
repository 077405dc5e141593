/* A command can print what the model wrote into it, and that is evidence of nothing. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Whether the model gave a call's command every word of the quotation to print. */
bool own_words_make_up(const json_t *call, const char *quote);
