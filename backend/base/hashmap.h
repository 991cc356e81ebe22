/* A hashmap maps names, in any letter case, to pointers. It owns neither. */
#pragma once

#include <stddef.h>

/* A zeroed struct is an empty map. */
struct hashmap {
	struct hashmap_slot *slots;
	size_t count;
	size_t capacity;
};

/* Adds an entry, or replaces the one with that name. `name` must stay valid while it is mapped. */
void hashmap_put(struct hashmap *map, const char *name, void *value);
void *hashmap_get(const struct hashmap *map, const char *name);
void hashmap_clear(struct hashmap *map);
