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

enum mux_method {
	/* The kernel multiplexes the groups, and each of them repeats the always-on events. */
	MUX_BY_KERNEL,
	/* The groups are the same, but each has a mux slot. One read of a CPU then gets them all.
	 */
	MUX_WHOLE_GROUPS,
	/* The groups share the mux slots, beside one group of always-on events that keeps running.
	 */
	MUX_BESIDE_ALWAYS_ON,
};

/*
 * Events that would take more than MUX_SLOT_LIMIT slots are left out. The events of a contended
 * fixed counter get their own group, and those of a held one are left out.
 */
struct layout layout_make(const struct budget *budget, const struct counter_set *requested,
			  size_t count, enum mux_method method);
void layout_clear(struct layout *layout);

/* Appends a counter to a set, unless the set already has it. */
void counter_set_add(struct counter_set *set, struct plan_counter counter);
