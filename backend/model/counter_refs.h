/* Finds an event's counters in a plan, and scales their counts to a rate for each box. */
#pragma once

#include "backend/metrics/value.h"
#include "backend/plan/plan.h"
#include "backend/platforms/platform.h"

/* A span is two consecutive snapshots of one plan. */
struct span {
	const struct snapshot *before;
	const struct snapshot *after;
	/* If not NULL, this has each multiplexed group's reading from before it last ran. */
	const struct snapshot *before_last_run;
};

/* Brings `before_last_run` up to date with a span. Clear it if the spans are not consecutive. */
void span_keep_last_runs(struct span span, struct snapshot *before_last_run);

/* This lists the counters of one event, sorted by box and place. A zeroed list is empty. */
struct counter_refs {
	struct counter_ref *items;
	size_t count;
	double limit; /* highest count per second that one box can reach */
	bool is_gauge;
};

/*
 * Finds the counters of `event`. If a box counts it in several groups, all of them are used, unless
 * some also hold all of the `companions`. Then only those are used, so that both sides of a ratio
 * are counted at the same time.
 */
void counter_refs_bind(struct counter_refs *refs, const struct plan *plan,
		       const struct platform *platform, size_t event, const size_t *companions,
		       size_t companion_count);
void counter_refs_clear(struct counter_refs *refs);

/* Returns whether two lists of one event have the same counters. */
bool counter_refs_equal(const struct counter_refs *a, const struct counter_refs *b);

struct box_rate {
	const struct place *place;
	struct value value;
	bool narrowed; /* It covers one port or device. The whole box has a rate of its own. */
};

/* Computes the next box's rate, starting from a `*cursor` of 0. Returns false after the last. */
bool counter_refs_next(const struct counter_refs *refs, struct span span, size_t *cursor,
		       struct box_rate *rate);
