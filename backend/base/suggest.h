/* This file finds the valid name that is closest to a mistyped one, if any is near. */
#pragma once

#include <stdbool.h>

#include "backend/base/error.h"

/* Set `typed` and zero the rest, pass in every valid name, and then call suggest_error(). */
struct suggestion {
	const char *typed;
	char nearest[128]; /* empty if no name is near */
	size_t distance;
};

void suggest_add_candidate(struct suggestion *suggestion, const char *name);

/* Sets `err` to "unknown KIND 'typed'; did you mean 'nearest'?", and returns ERROR_USAGE. */
int suggest_error(const struct suggestion *suggestion, const char *kind, struct error *err);

/* Returns true if `err` is from suggest_error(), and names a near name. */
bool suggest_was_made(const struct error *err);
