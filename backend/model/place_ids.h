/* Numbers places for good: hotplug makes a new machine, whose places have other indexes. */
#pragma once

#include "backend/model/model.h"

struct place_id {
	char *name;
	enum place_kind kind;
	const struct place *place; /* in the latest machine; NULL while it is gone */
};

/* Set `kinds` and zero the rest. */
struct place_ids {
	unsigned int kinds;   /* of place that get a seat */
	struct place_id *ids; /* in the order first seen */
	size_t count;
	struct machine *machine;
};

/* Moves to the machine of the latest interval. True if that is another than before. */
bool place_ids_follow(struct place_ids *place_ids, struct machine *machine);

/* Makes an array of `count` items hold one for each seat. The new ones are zeroed. */
void *place_ids_fit(const struct place_ids *place_ids, void *items, size_t count, size_t size);

void place_ids_clear(struct place_ids *place_ids);

/* The model's latest value there; absent while the place is gone. */
struct value place_id_value(const struct place_id *place_id, struct model *model,
			    const struct metric *metric);
