/* From a plan's counters to the rate of one event at each place that counts it. */
#pragma once

#include "backend/metrics/value.h"
#include "backend/plan/plan.h"
#include "backend/platforms/platform.h"

/* Two snapshots of one plan. */
struct span {
	const struct snapshot *before;
	const struct snapshot *after;
};

/* The counters that an event's figure is taken from, by box and place. Starts zeroed. */
struct counter_refs {
	struct tap *items;
	size_t count;
	double limit; /* counts a second that no box can pass */
	bool is_gauge;
};

/*
 * Where a box counts `event` in several groups, all of them serve; but if some hold all of the
 * `companions` as well, only those do, so that a ratio's counts are of the same moments.
 */
void counter_refs_bind(struct counter_refs *taps, const struct plan *plan,
		       const struct platform *platform, size_t event, const size_t *companions,
		       size_t companion_count);
void counter_refs_clear(struct counter_refs *taps);

/* One box's figure. */
struct box_rate {
	const struct place *place;
	struct value value;
	bool narrowed; /* to a port or device: a part of its box's figure, which is given too */
};

/* Gives each box's in turn, from a `*cursor` of 0. False after the last. */
bool counter_refs_next(const struct counter_refs *taps, struct span span, size_t *cursor,
		       struct box_rate *leaf);
