/* Whether events can be on one PMU's counters at the same time. */
#pragma once

#include "backend/plan/plan.h"
#include "backend/platforms/pmu_limits.h"

/* A read of a group may not pass 16 KiB. */
enum { GROUP_SIZE_LIMIT = 2000 };

/* One PMU, as far as it is ours to use. */
struct budget {
	const struct plan *plan; /* whose events the counters name */
	const struct pmu_limits *unit;
	int counters;  /* general ones; 0 for no limit */
	int taken;     /* of those, held by other programs */
	bool watchdog; /* the NMI watchdog holds a cycles counter */
	int limit;     /* the most that an erratum lets a CPU use at once; 0 for no limit */
	/* Per-CPU groups of ours count instructions and cycles, and go before a thread's groups. */
	bool beside_ipc;
	/* Masks of fixed counters, as in struct shortage. */
	unsigned int contended;
	unsigned int held;
};

/* One counter always fits. */
bool budget_fits(const struct budget *budget, const struct plan_counter *counters, size_t count);

/* The general counters that an event may use, as a mask; 0 if it can do without one. */
uint32_t counters_for_event(const struct pmu_limits *unit, const struct encoding *event);

/* The fixed counter that an event or its leader cannot do without, as a mask; or 0. */
unsigned int unit_fixed_counter(const struct pmu_limits *unit, const struct encoding *event);

/* The index of the plan's event that must lead a group with `event` in it, or -1. */
int budget_leader(const struct budget *budget, size_t event);

/* The leader that an event needs, as a top-down metric needs the slots counter. */
bool required_leader(const struct pmu_limits *unit, const struct encoding *event,
		     struct encoding *leader);
