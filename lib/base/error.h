/* Library functions return false and say why in a struct error; only programs print and exit. */
#pragma once

#include <stdbool.h>
#include <sysexits.h>

#define PRINTF_LIKE(format_at, rest_at) __attribute__((format(printf, format_at, rest_at)))

struct error {
    int status; /* From sysexits.h. */
    char message[1024];
};

void error_set(struct error *error, int status, const char *format, ...) PRINTF_LIKE(3, 4);

/* Puts "context: " before the message, and keeps the status. */
void error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same two as expressions that are false, for "return fail(...)". */
#define fail(...) (error_set(__VA_ARGS__), false)
#define fail_within(...) (error_prefix(__VA_ARGS__), false)

/* Writes "program: message" as one line on stderr, with control characters made visible. */
void complain(const char *format, ...) PRINTF_LIKE(1, 2);

/* Sends complaints to syslog from now on, for when stderr is a client's socket. */
void complain_to_syslog(void);
