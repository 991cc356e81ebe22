/* Packs the events wanted of one PMU into groups, and says when each group counts. */
#pragma once

#include "backend/plan/constraints.h"

/* Counters that belong together; also a group of the result. */
struct bundle {
	struct plan_counter *counters;
	size_t count;
	bool always_on;
	bool extra_time;
	bool optional;
	uint64_t turns; /* in the result: a bit for each slice of the time in which it counts */
};

struct layout {
	struct bundle *groups;
	size_t count;
	int slices;
};

/*
 * With `own_turns` the groups take turns by slices, beside one that holds the headline events.
 * Without, the kernel rotates them, and each holds the headline events itself.
 * What would need more than MUX_SLOT_LIMIT slices is left out.
 * The events of a contended fixed counter get their own group; those of a held one are left out.
 */
struct layout layout_make(const struct budget *budget, const struct bundle *wanted, size_t count,
			  bool own_turns);
void layout_clear(struct layout *layout);

/* Adds a counter to the end of a bundle, unless it is there. */
void bundle_add(struct bundle *bundle, struct plan_counter counter);
