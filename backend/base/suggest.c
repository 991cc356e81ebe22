#include "backend/base/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

/* A name is near if about one character in three differs, up to MOST_EDITS. */
enum { COMPARED = 127, MOST_EDITS = 3, SHORTEST_PART = 3 };

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/*
 * Returns the number of edits between the first COMPARED bytes, ignoring letter case. An edit
 * inserts, deletes or replaces a character, or swaps two neighbours.
 */
static size_t edit_distance(const char *from, const char *to)
{
	size_t height = strnlen(from, COMPARED);
	size_t width = strnlen(to, COMPARED);
	size_t rows[3][COMPARED + 1] = { 0 };

	for (size_t i = 0; i <= height; i++) {
		size_t *row = rows[i % 3];
		const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];

		for (size_t j = 0; j <= width; j++) {
			if (i == 0 || j == 0) {
				row[j] = i + j;
				continue;
			}
			row[j] = MIN(above[j - 1] + !same_letter(from[i - 1], to[j - 1]),
				     MIN(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && same_letter(from[i - 1], to[j - 2]) &&
			    same_letter(from[i - 2], to[j - 1]))
				row[j] = MIN(row[j], two_above[j - 2] + 1);
		}
	}
	return rows[height % 3][width];
}

void suggest_add_candidate(struct suggestion *suggestion, const char *name)
{
	size_t length = strnlen(suggestion->typed, COMPARED);
	size_t name_length = strnlen(name, COMPARED);
	size_t most_edits = MIN(MOST_EDITS, (length + 1) / 3);
	/* It takes at least one edit for each character by which the lengths differ. */
	size_t distance = MAX(length, name_length) - MIN(length, name_length);

	/* A name that contains the typed text is a close match, even if it is much longer. */
	if (length >= SHORTEST_PART && strcasestr(name, suggestion->typed))
		distance = MIN(distance, 1 + distance / 8);
	else if (distance > most_edits ||
		 (distance = edit_distance(suggestion->typed, name)) > most_edits)
		return;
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

bool suggest_was_made(const struct error *err)
{
	return strstr(err->text, "; did you mean '") != NULL;
}
