/* A hash table from names, in any letter case, to things. It owns neither. */
#pragma once

#include <stddef.h>

/* Starts zeroed. */
struct names {
	struct name_slot *slots;
	size_t count;
	size_t capacity;
};

/* Replaces whatever had the name. `name` must last as long as the table. */
void names_put(struct names *names, const char *name, void *thing);
void *names_get(const struct names *names, const char *name);
void names_clear(struct names *names);
