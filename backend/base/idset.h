/* An idset holds small numbers, such as CPUs. Its text form is the kernel's: "0-3,8". */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { IDSET_LIMIT = 8192 }; /* the most CPUs that Linux can be built for */

struct idset {
	uint64_t words[IDSET_LIMIT / 64];
};

/* Parses a list, which may be empty. Returns 0, -EINVAL if it is malformed, or -ERANGE. */
int idset_parse(struct idset *set, const char *text);

/* Returns the set as a list such as "0-3,8". The caller frees it. */
char *idset_format(const struct idset *set);

/* Both functions ignore a number that is out of range. */
void idset_add(struct idset *set, int id);
bool idset_has(const struct idset *set, int id);

/* Returns the lowest member that is at least `from`, or -1. */
int idset_next(const struct idset *set, int from);

static inline bool idset_is_empty(const struct idset *set)
{
	return idset_next(set, 0) < 0;
}

#define FOR_EACH_ID(id, set) \
	for (int(id) = idset_next(set, 0); (id) >= 0; (id) = idset_next(set, (id) + 1))
