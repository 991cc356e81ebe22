/* Finds a plan that the kernel takes, learning from what it refuses and from what never runs. */
#pragma once

#include "backend/plan/planner.h"
#include "backend/sampler/counters.h"

/* Set `planner`'s platform, machine and scope, and zero the rest. */
struct negotiator {
	struct planner planner;
	struct shortage *shortages;
	size_t shortage_count;
	unsigned int fixed_probed; /* the fixed counters that have been tried, as a mask */
};

/* Leaves `counters` open on a new plan, in which whatever is missing has its refusal. */
void negotiate(struct negotiator *negotiator, const struct request *request,
	       struct counters *counters);

/*
 * Looks for groups that others keep off the counters, and for fixed counters that they have let
 * go of. True if a new plan could do better.
 */
bool negotiator_note_starved(struct negotiator *negotiator, const struct counters *counters);

/* Takes all counters to be free again. */
void negotiator_forget(struct negotiator *negotiator);
