/*
 * Allocation that cannot fail: out of memory, a program exits, and the feed brings its work again.
 */
#pragma once

#include "base/error.h"

#include <stdarg.h>
#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Declares a variable that is released when it leaves scope: AUTO_FREE char *name = ...; */
#define AUTO(release) __attribute__((cleanup(release)))
#define AUTO_FREE AUTO(free_pointer)

void free_pointer(void *pointer_to_pointer);

/* The caller frees what these return. xalloc's memory is zeroed. */
void *xalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xresize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t length) __attribute__((returns_nonnull));
char *xformat(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *xvformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0)
    __attribute__((returns_nonnull));
