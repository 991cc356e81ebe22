#include "backend/base/units.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/base/text.h"

#define LONGEST_SECONDS (100 * 365 * 86400.0)

/* A table of units ends with NULL names. Its first unit applies to a number that has none. */
struct unit {
	const char *names;
	double scale;
};

static const struct unit time_units[] = {
	{ "s sec secs second seconds", 1 },
	{ "us usec", 1e-6 },
	{ "ms msec", 1e-3 },
	{ "m min mins minute minutes", 60 },
	{ "h hr hour hours", 3600 },
	{ "d day days", 86400 },
	{ "w week weeks", 7 * 86400 },
	{ NULL, 0 },
};

static const struct unit size_units[] = {
	{ "b byte bytes", 1 },	{ "k kb kib", 0x1p10 }, { "m mb mib", 0x1p20 },
	{ "g gb gib", 0x1p30 }, { "t tb tib", 0x1p40 }, { NULL, 0 },
};

/* Reads one number and its unit, and moves `*text` past them. Returns NAN if they are not valid. */
static double next_quantity(const char **text, const struct unit *units, bool needs_unit)
{
	char name[16];
	size_t length = 0;
	char *end;
	double number = strtod(*text, &end);

	if (end == *text || !(isdigit((unsigned char)**text) || **text == '.'))
		return NAN;
	end += strspn(end, " ");
	while (isalpha((unsigned char)end[length]))
		length++;
	*text = end + length + strspn(end + length, " ");
	if (length == 0)
		return needs_unit || **text ? NAN : number * units->scale;
	snprintf(name, sizeof(name), "%.*s", (int)length, end);
	for (; units->names; units++)
		if (has_word(units->names, name))
			return number * units->scale;
	return NAN;
}

bool parse_duration(const char *string, int64_t *ns)
{
	double seconds = next_quantity(&string, time_units, false);

	/* A later part needs its unit, because the 30 in "1h30" could be minutes or seconds. */
	while (*string && !isnan(seconds))
		seconds += next_quantity(&string, time_units, true);
	if (!(seconds <= LONGEST_SECONDS))
		return false;
	*ns = llround(seconds * 1e9);
	return true;
}

bool parse_size(const char *string, uint64_t *bytes)
{
	double size = next_quantity(&string, size_units, false);

	if (*string || !(size < 0x1p63))
		return false;
	*bytes = (uint64_t)size;
	return true;
}
