/* What a request would cost one family of PMUs, worked out without opening anything. */
#pragma once

#include "backend/plan/planner.h"

/* In the family's busiest box. */
struct cost {
	int counters; /* general ones that it has; 0 if it never runs out */
	int events;
	int turns;
	double share; /* of the time, for the event that gets least */
};

/* It plans that family alone, on one socket or CPU, so it is quick enough for a keystroke. */
struct cost cost_of(const struct planner *planner, const struct request *request,
		    const struct pmu_family *family);
