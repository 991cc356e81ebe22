#include "backend/base/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { COMPARED = 127 };

/* Returns the Levenshtein distance between the first COMPARED bytes, ignoring letter case. */
static size_t edit_distance(const char *from, const char *to)
{
	size_t width = strnlen(to, COMPARED);
	size_t row[COMPARED + 1] = { 0 };

	for (size_t j = 0; j <= width; j++)
		row[j] = j;
	for (size_t i = 0; from[i] && i < COMPARED; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 0; j < width; j++) {
			bool same =
				tolower((unsigned char)from[i]) == tolower((unsigned char)to[j]);
			size_t replaced = diagonal + !same;

			diagonal = row[j + 1];
			row[j + 1] = MIN(replaced, MIN(row[j], diagonal) + 1);
		}
	}
	return row[width];
}

void suggest_add_candidate(struct suggestion *suggestion, const char *name)
{
	size_t distance = edit_distance(suggestion->typed, name);

	/* A name that contains the typed text is a close match, even if it is much longer. */
	if (strcasestr(name, suggestion->typed))
		distance = MIN(distance, 1 + distance / 8);
	if (suggestion->nearest[0] && distance >= suggestion->distance)
		return;
	suggestion->distance = distance;
	snprintf(suggestion->nearest, sizeof(suggestion->nearest), "%s", name);
}

int suggest_error(const struct suggestion *suggestion, const char *kind, struct error *err)
{
	if (!suggestion->nearest[0])
		return error_set(err, ERROR_USAGE, "unknown %s '%.120s'", kind, suggestion->typed);
	return error_set(err, ERROR_USAGE, "unknown %s '%.120s'; did you mean '%s'?", kind,
			 suggestion->typed, suggestion->nearest);
}
