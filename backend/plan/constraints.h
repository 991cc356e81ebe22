/* Decides whether a set of events can be on one PMU's counters at the same time. */
#pragma once

#include "backend/plan/plan.h"
#include "backend/platforms/pmu_limits.h"

/* The kernel limits the read of a group to 16 KiB. */
enum { GROUP_SIZE_LIMIT = 2000 };

/* The part of one PMU that we can use. */
struct budget {
	const struct plan *plan; /* the plan that holds the events */
	const struct pmu_limits *limits;
	int counters;		/* number of general counters; 0 for no limit */
	int taken;		/* general counters that other programs hold */
	int limit;		/* most counters that an erratum allows at once; 0 for no limit */
	bool watchdog;		/* the NMI watchdog holds a cycles counter */
	bool beside_ipc;	/* our per-CPU groups hold counters for instructions and cycles */
	unsigned int contended; /* as in struct contention */
	unsigned int held;	/* as in struct contention */
};

/* Returns true if the counters can run together. A single counter always can. */
bool budget_fits(const struct budget *budget, const struct plan_counter *counters, size_t count);

/* Returns the mask of general counters that an event may use, or 0 if it can do without one. */
uint32_t counters_for_event(const struct pmu_limits *limits, const struct encoding *event);

/* Returns the mask of the fixed counter that an event or its leader must have, or 0. */
unsigned int required_fixed_counter(const struct pmu_limits *limits, const struct encoding *event);

/* Returns the index of the plan's event that must lead any group containing `event`, or -1. */
int budget_leader(const struct budget *budget, size_t event);

/* Returns true and sets `leader` if the event needs one, as a top-down metric needs "slots". */
bool required_leader(const struct pmu_limits *limits, const struct encoding *event,
		     struct encoding *leader);
