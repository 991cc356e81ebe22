/*
 * Tells uncore boxes that are dead, frozen, empty or not there from those that are merely idle.
 * It goes by the counts that the plan already has, so it needs no multiplexed counter of its own.
 */
#pragma once

#include "backend/events/events.h"
#include "backend/model/counter_refs.h"

/* Starts zeroed. */
struct presence {
	struct machine *machine;
	struct box_health *boxes; /* by place; kept from plan to plan, and across hotplug */
	struct watch *watches;	  /* the plan's groups on boxes that can be judged */
	size_t watch_count;
};

/* Call this for each new plan. */
void presence_bind(struct presence *presence, const struct plan *plan,
		   const struct platform *platform, struct events *events);
void presence_update(struct presence *presence, struct span span);
void presence_clear(struct presence *presence);

/* The leaf's value, or else what is wrong with its box. */
struct value presence_vet(const struct presence *presence, const struct box_rate *leaf);
