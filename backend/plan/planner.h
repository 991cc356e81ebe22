/* The planner shares out the hardware counters among the events of a request. */
#pragma once

#include "backend/plan/plan.h"
#include "backend/plan/request.h"
#include "backend/platforms/platform.h"

/* The counters of a family that other programs hold on one socket, or on threads (socket -1). */
struct contention {
	const struct pmu_family *family;
	int socket;
	int counters; /* number of general counters held */
	unsigned int
		contended; /* mask of fixed counters that may be held; each gets its own group */
	unsigned int held; /* mask of fixed counters whose group then never ran */
	struct idset held_cpus; /* the CPUs on which the groups of `held` are left out */
};

/* The threads of a target. For a cgroup, `ids` is empty and only `generation` is used. */
struct thread_list {
	int *ids;
	size_t count;
	/*
	 * If this is not 0, new threads inherit their parent's counters. A newer list names those
	 * threads too and would count them twice, so groups are reused only within a generation.
	 */
	uint64_t generation;
	bool always_on_only; /* the threads get no core events but the always-on ones */
};

struct planner {
	const struct platform *platform;
	struct machine *machine;
	const struct scope *scope;
	bool beside_ipc;		   /* another plan counts instructions and cycles per CPU */
	char *const *open_errors;	   /* per requested event, why to leave it out; or NULL */
	const struct thread_list *threads; /* one per target; NULL assumes one thread each */

	/* The sampler fills in these as it learns from the kernel. */
	struct contention *contentions;
	size_t contention_count;
	int core_counters; /* general counters per core; 0 to use the platform file's number */
	unsigned int fixed_probed; /* mask of the fixed counters that have been probed */
};

/* Returns how many general counters the planner assumes per PMU of a family; 0 means no limit. */
int planner_counters(const struct planner *planner, const struct pmu_family *family);

/*
 * Returns a plan whose first events are the request's, in order. It never fails: an event that
 * cannot be counted has an `open_error` in the plan.
 */
struct plan *planner_plan(const struct planner *planner, const struct request *request);
