#include "backend/base/hashmap.h"

#include <stdint.h>
#include <stdlib.h>
#include <strings.h>

#include "backend/base/alloc.h"

struct hashmap_slot {
	const char *name;
	void *thing;
};

/* FNV-1a, blind to the bit that tells a letter's case. */
static uint32_t hash(const char *name)
{
	uint32_t sum = 2166136261U;

	for (; *name; name++)
		sum = (sum ^ ((unsigned char)*name | 0x20)) * 16777619U;
	return sum;
}

static struct hashmap_slot *slot_for(const struct hashmap *names, const char *name)
{
	for (size_t i = hash(name);; i++) {
		struct hashmap_slot *slot = &names->slots[i & (names->capacity - 1)];

		if (!slot->name || strcasecmp(slot->name, name) == 0)
			return slot;
	}
}

static void grow(struct hashmap *names)
{
	struct hashmap old = *names;

	names->capacity = old.capacity ? 2 * old.capacity : 64;
	names->slots = xcalloc(names->capacity, sizeof(*names->slots));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].name)
			*slot_for(names, old.slots[i].name) = old.slots[i];
	free(old.slots);
}

void hashmap_put(struct hashmap *names, const char *name, void *thing)
{
	struct hashmap_slot *slot;

	if (2 * names->count >= names->capacity)
		grow(names);
	slot = slot_for(names, name);
	names->count += !slot->name;
	*slot = (struct hashmap_slot){ name, thing };
}

void *hashmap_get(const struct hashmap *names, const char *name)
{
	return names->capacity ? slot_for(names, name)->thing : NULL;
}

void hashmap_clear(struct hashmap *names)
{
	free(names->slots);
	*names = (struct hashmap){ 0 };
}
