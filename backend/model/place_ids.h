/* Numbers places for good: hotplug makes a new machine, whose places have other indexes. */
#pragma once

#include "backend/model/model.h"

struct seat {
	char *name;
	enum place_kind kind;
	const struct place *place; /* in the latest machine; NULL while it is gone */
};

/* Set `kinds` and zero the rest. */
struct roster {
	unsigned int kinds; /* of place that get a seat */
	struct seat *seats; /* in the order first seen */
	size_t count;
	struct machine *machine;
};

/* Moves to the machine of the latest interval. True if that is another than before. */
bool roster_follow(struct roster *roster, struct machine *machine);

/* Makes an array of `count` items hold one for each seat. The new ones are zeroed. */
void *roster_fit(const struct roster *roster, void *items, size_t count, size_t size);

void roster_clear(struct roster *roster);

/* The model's latest value there; absent while the place is gone. */
struct value seat_value(const struct seat *seat, struct model *model, const struct metric *metric);
