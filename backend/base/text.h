/* This file provides a growing string, and helpers that split and parse strings. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "backend/base/alloc.h"

/* A zeroed struct is an empty text. Set `length` to 0 to reuse its memory. */
struct text {
	char *bytes; /* ends in a NUL once anything has been added */
	size_t length;
	size_t capacity;
};

/* Makes room for `size` more bytes and a NUL, and returns the end of the text. */
NEVER_NULL char *text_reserve(struct text *text, size_t size);
void text_add_bytes(struct text *text, const void *bytes, size_t size);
PRINTF_LIKE(2, 3) void text_printf(struct text *text, const char *format, ...);

static inline void text_add(struct text *text, const char *string)
{
	text_add_bytes(text, string, strlen(string));
}

/* Adds an item to a list, after `separator` unless it is the first. */
void text_add_item(struct text *text, const char *separator, const char *item);

/* Hands the string to the caller, who frees it, and leaves `text` zeroed. */
NEVER_NULL char *text_take(struct text *text);
void text_clear(struct text *text);

/* Returns the rest of `string` if it starts with `prefix` in any letter case, or else NULL. */
const char *after_prefix(const char *string, const char *prefix);

/*
 * Copies the next word of a list into `word`, and moves `*list` past it. Commas or blanks separate
 * the words. Returns false at the end of the list, or if `*list` is NULL.
 */
bool next_word(const char **list, char *word, size_t size);

/* Returns whether a list of words contains `word`, in any letter case. */
bool has_word(const char *list, const char *word);

/* These return false unless the whole string is valid. An integer may be hexadecimal, after 0x. */
bool parse_u64(const char *string, uint64_t *number);
bool parse_double(const char *string, double *number);
bool parse_bool(const char *string, bool *truth);
