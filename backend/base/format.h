/* Figures and outside text, as people read them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "backend/base/quantity.h"

/* The ending of a noun that counts so many. */
static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* Writes the local time by strftime()'s "%T", or if `dated` "%F %T". Returns `text`. */
const char *format_clock(char text[FORMAT_SIZE], int64_t realtime_ns, bool dated);

/* Reads the first character, and gives its length; 0 if it is a control or not valid UTF-8. */
size_t printable_character(const char *text, uint32_t *character);

/* The length of the longest start of `text` that is valid UTF-8 with no control character. */
size_t printable_length(const char *text);

/* Replaces each byte of outside text that is not such with '?'. Returns `text`. */
char *make_printable(char *text);
