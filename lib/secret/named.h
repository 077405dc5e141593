/* The values that stand beside a secret's name in logs, settings and command lines. */
#pragma once

#include "secret/sweep.h"

/* Finds those of NAME=, "NAME":, NAME =>, --NAME, <NAME>, and a query's key= and sig=. */
secret_finder named_secret_after;
