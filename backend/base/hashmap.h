/* A hash table from names, in any letter case, to things. It owns neither. */
#pragma once

#include <stddef.h>

/* Starts zeroed. */
struct hashmap {
	struct hashmap_slot *slots;
	size_t count;
	size_t capacity;
};

/* Replaces whatever had the name. `name` must last as long as the table. */
void hashmap_put(struct hashmap *names, const char *name, void *thing);
void *hashmap_get(const struct hashmap *names, const char *name);
void hashmap_clear(struct hashmap *names);
