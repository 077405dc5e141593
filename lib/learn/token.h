/* The parts of a line that will differ next time, told apart by their form and their neighbours. */
#pragma once

#include "base/list.h"

enum token_kind {
    TOKEN_FIXED,    /* It is the point: a port, a status, a zero. Or it is no figure at all. */
    TOKEN_CALENDAR, /* A month's or a day's name. */
    TOKEN_TIME,     /* Also an address or a version: digits with marks between. */
    TOKEN_HASH,
    TOKEN_SERIAL, /* A number that only names something: worker-7, fd=3. */
    TOKEN_PID,
    TOKEN_AMOUNT,
};

struct token {
    enum token_kind kind;
    size_t length; /* At least 1. */
    size_t number; /* How much of an amount comes before its unit; otherwise length. */
};

/* The token that starts at a place in text. pids are the numbers known to be those of processes. */
struct token token_at(const char *text, const char *at, const struct list *pids);

/* Adds the numbers that text itself calls pids. */
void tokens_gather_pids(const char *text, struct list *pids);
