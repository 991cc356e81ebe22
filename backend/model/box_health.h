/*
 * Distinguishes uncore boxes that are dead, frozen, empty or absent from boxes that are only idle.
 * It uses counts that the plan already has, so it takes no counter of its own.
 */
#pragma once

#include "backend/events/events.h"
#include "backend/model/counter_refs.h"
#include "backend/model/place_ids.h"

/* A zeroed struct is ready for box_health_bind(). */
struct box_health {
	struct place_ids place_ids;
	struct box_state *boxes; /* indexed by place id, so it survives new plans and hotplug */
	struct watched_group *watches; /* the plan's groups on boxes that can be checked */
	size_t watch_count;
};

/* Finds the clock and traffic counters in a plan. Call this for each new plan. */
void box_health_bind(struct box_health *health, const struct plan *plan,
		     const struct platform *platform, struct events *events);

/* Updates the state of every box from one interval's counts. */
void box_health_update(struct box_health *health, struct span span);
void box_health_clear(struct box_health *health);

/* Returns the rate's value if its box works, or else a missing value that gives the cause. */
struct value box_health_check(const struct box_health *health, const struct box_rate *rate);
