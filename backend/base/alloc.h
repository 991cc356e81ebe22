/*
 * This folder holds the general-purpose code that every other folder uses, and knows nothing about
 * PMUs. alloc, region, text, hashmap, idset and sort handle memory and data. error, suggest and
 * format make text for people. ini and ini_edit handle ini files. file, output, owner and caps open
 * files with only the user's privileges. clock, thread and background wrap time and threads.
 *
 * The functions in this file abort if memory runs out, so callers never check for NULL.
 */
#pragma once

#include <stddef.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))
#define PRINTF_LIKE(at, first) __attribute__((format(printf, at, first)))

NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *items, size_t count, size_t size);
NEVER_NULL void *xmemdup(const void *bytes, size_t size);
NEVER_NULL char *xstrdup(const char *text);
NEVER_NULL char *xstrndup(const char *text, size_t length);
NEVER_NULL PRINTF_LIKE(1, 2) char *xasprintf(const char *format, ...);

/* Makes room for item number `count`, and zeroes it. Nothing else may have resized the array. */
NEVER_NULL void *array_grow(void *items, size_t count, size_t size);

/* Adds a zeroed item to the end of a heap array, and returns its address. */
#define APPEND(items, count) \
	((items) = array_grow((items), (count), sizeof(*(items))), &(items)[(count)++])
