/* Works out how much multiplexing a request would cause in one PMU family. It opens nothing. */
#pragma once

#include "backend/plan/planner.h"

/* The cost in the family's busiest box. */
struct cost {
	int counters; /* number of general counters; 0 for no limit */
	int events;
	int mux_slots; /* number of mux slots */
	double share;  /* share of the time for the event that gets the least */
};

/* This plans only that family, on one socket or CPU, so it is fast enough for every keystroke. */
struct cost cost_of(const struct planner *planner, const struct request *request,
		    const struct pmu_family *family);
