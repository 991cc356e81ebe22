/* These functions format values, times and untrusted text for people to read. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FORMAT_SIZE = 32 };

/* Returns the ending that a noun needs after this count: "" or "s". */
static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/*
 * Writes a number in one of the metrics' units, with three significant digits and an SI prefix:
 * "11.6 GB/s", "2.58 G/s", "91.3%", "148 ns", "0.62". Returns `text`.
 */
const char *format_quantity(char text[FORMAT_SIZE], double number, const char *unit);

/* Writes the local time as "14:03:59", after the date if `dated` is set. Returns `text`. */
const char *format_clock(char text[FORMAT_SIZE], int64_t realtime_ns, bool dated);

/* Writes a length of time as "0.25 s", "42 s", "17 min", "3.5 h" or "12.0 days". Returns `text`. */
const char *format_duration(char text[FORMAT_SIZE], double seconds);

/* Decodes the first character. Returns its length, or 0 for a control character or bad UTF-8. */
size_t printable_character(const char *text, uint32_t *character);

/* Returns the number of bytes before the first control character or bad UTF-8 in `text`. */
size_t printable_length(const char *text);

/* Replaces each byte of a control character or of bad UTF-8 with '?'. Returns `text`. */
char *make_printable(char *text);

/* Returns the highest power of ten up to `number`, which must be above 0. */
double decade_of(double number);
