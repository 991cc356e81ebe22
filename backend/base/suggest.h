/* Finds the valid name nearest to a mistyped one. */
#pragma once

#include "backend/base/error.h"

/* Set `typed`, zero the rest, offer every valid name, then call suggest_error(). */
struct suggestion {
	const char *typed;
	char nearest[128];
	size_t distance;
};

void suggest_offer(struct suggestion *suggestion, const char *name);

/* Returns ERROR_USAGE, with "unknown KIND 'typed'; did you mean 'nearest'?" */
int suggest_error(const struct suggestion *suggestion, const char *kind, struct error *err);
