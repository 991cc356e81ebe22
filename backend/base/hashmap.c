#include "backend/base/hashmap.h"

#include <stdint.h>
#include <stdlib.h>
#include <strings.h>

#include "backend/base/alloc.h"

struct hashmap_slot {
	const char *name;
	void *value;
};

/* This is FNV-1a, except that it ignores the bit that distinguishes upper from lower case. */
static uint32_t hash(const char *name)
{
	uint32_t sum = 2166136261U;

	for (; *name; name++)
		sum = (sum ^ ((unsigned char)*name | 0x20)) * 16777619U;
	return sum;
}

static struct hashmap_slot *slot_for(const struct hashmap *map, const char *name)
{
	for (size_t i = hash(name);; i++) {
		struct hashmap_slot *slot = &map->slots[i & (map->capacity - 1)];

		if (!slot->name || strcasecmp(slot->name, name) == 0)
			return slot;
	}
}

void hashmap_put(struct hashmap *map, const char *name, void *value)
{
	struct hashmap old = *map;
	struct hashmap_slot *slot;

	if (2 * old.count >= old.capacity) {
		map->capacity = old.capacity ? 2 * old.capacity : 64;
		map->slots = xcalloc(map->capacity, sizeof(*map->slots));
		for (size_t i = 0; i < old.capacity; i++)
			if (old.slots[i].name)
				*slot_for(map, old.slots[i].name) = old.slots[i];
		free(old.slots);
	}
	slot = slot_for(map, name);
	map->count += !slot->name;
	*slot = (struct hashmap_slot){ name, value };
}

void *hashmap_get(const struct hashmap *map, const char *name)
{
	return map->capacity ? slot_for(map, name)->value : NULL;
}

void hashmap_clear(struct hashmap *map)
{
	free(map->slots);
	*map = (struct hashmap){ 0 };
}
