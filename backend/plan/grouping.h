/* Packs the events requested of one PMU into perf groups, and gives each group its mux slots. */
#pragma once

#include "backend/plan/constraints.h"

/* Counters that should be counted together. The flags are those of struct event_group. */
struct counter_set {
	struct plan_counter *counters;
	size_t count;
	bool always_on;
	bool extra_time;
	bool optional;
	uint64_t mux_mask; /* in a layout, one bit per mux slot in which the group counts */
};

struct layout {
	struct counter_set *groups;
	size_t count;
	int slots;
};

/*
 * With `own_mux` we multiplex: the groups share the mux slots, beside one group of always-on
 * events, and events that would take more than MUX_SLOT_LIMIT slots are left out. Otherwise the
 * kernel multiplexes, and every group repeats the always-on events. The events of a contended fixed
 * counter get their own group, and those of a held one are left out.
 */
struct layout layout_make(const struct budget *budget, const struct counter_set *requested,
			  size_t count, bool own_mux);
void layout_clear(struct layout *layout);

/* Appends a counter to a set, unless the set already has it. */
void counter_set_add(struct counter_set *set, struct plan_counter counter);
