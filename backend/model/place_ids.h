/*
 * Gives each place an id that never changes. Hotplug creates a new machine whose places have other
 * indexes, so state that must survive it is kept in arrays indexed by these ids.
 */
#pragma once

#include "backend/model/model.h"

struct place_id {
	char *name;
	enum place_kind kind;
	const struct place *place; /* NULL while the latest machine lacks this place */
};

/* The caller sets `kinds` and zeroes the other fields. */
struct place_ids {
	unsigned int kinds;   /* the kinds of place that get an id */
	struct place_id *ids; /* indexed by id, which is the order of first appearance */
	size_t count;
	size_t *by_index; /* the id for each place->index of those kinds */
	struct machine *machine;
};

/* Matches the ids to the places of `machine` by name. Returns false if it is the same machine. */
bool place_ids_follow(struct place_ids *place_ids, struct machine *machine);

/* Grows an array from `count` items to one per id, and returns it. New items are zeroed. */
void *place_ids_fit(const struct place_ids *place_ids, void *items, size_t count, size_t size);

void place_ids_clear(struct place_ids *place_ids);

/* Returns the model's latest value at the place, which is absent while the place is gone. */
struct value place_id_value(const struct place_id *place_id, struct model *model,
			    const struct metric *metric);
