/* These functions parse a number with a unit, as users type it in an option or a config file. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/*
 * Parses a duration such as "500ms", "1.5s", "6h", "30d" or "1h30m". A number with no unit is in
 * seconds. Returns false if the string is not a duration, or is longer than 100 years.
 */
bool parse_duration(const char *string, int64_t *ns);

/* Parses a size such as "4096", "64K", "2m" or "1.5GiB". The units are powers of 1024. */
bool parse_size(const char *string, uint64_t *bytes);
