/* Opens, enables and reads the perf groups of a plan. */
#pragma once

#include "backend/plan/plan.h"
#include "backend/sampler/group_pool.h"

/* The groups of one die. Reading them from one of that die's CPUs avoids an interrupt. */
struct read_domain {
	int socket; /* -1 for the groups that can be read from any CPU */
	int die;
	struct idset cpus;
	size_t *groups;
	size_t count;
};

/* What reading and switching the groups has cost. */
struct counting_cost {
	uint64_t interrupts;  /* calls that interrupt another CPU, and moves of the thread */
	int64_t switches;     /* enables and disables */
	int64_t switching_ns; /* the thread's CPU time in those */
};

/* Initialize this by setting `kernel` and zeroing the rest. */
struct counters {
	struct kernel *kernel;
	struct group_pool pool;
	struct counting_cost cost;
	/*
	 * This disabled core event stays open. Without it, the kernel could free and reallocate
	 * every CPU's PEBS buffers between plans, with a TLB flush on all CPUs for each buffer.
	 */
	int anchor_fd;
	bool anchored;

	/* The remaining fields belong to the current plan. */
	struct plan *plan;
	struct open_group *groups; /* one per group of the plan */
	struct read_domain *domains;
	size_t domain_count;
	size_t here; /* the domain that the thread was last moved to */
	bool moved;
	bool strayed;	     /* the thread's affinity did not allow that move */
	bool retries_failed; /* one of this plan's groups has used up its open attempts */
};

/*
 * Switches to `plan`. Groups that were also in the last plan keep counting, and the others start
 * disabled. Returns how many groups could not be opened.
 */
size_t counters_open(struct counters *counters, struct plan *plan);

/* Starts counting the plan that counters_open() has opened. `slots` is as described below. */
void counters_start(struct counters *counters, const uint8_t *slots);
void counters_close(struct counters *counters);

/* Returns true if the group is on a core PMU. */
bool is_core_group(const struct plan_group *group);

/* Opens and closes one member of a group, alone or under its leader. Returns 0 or -errno. */
int counters_try(const struct counters *counters, const struct plan_group *group, size_t member,
		 bool with_leader);

/*
 * Reads every group into `words`, unless that is NULL, and then enables only the groups of the
 * current mux slots. `slots[n]` is the current slot of the boxes that multiplex over n slots.
 */
void counters_read_and_multiplex(struct counters *counters, uint64_t *words, const uint8_t *slots);

/* Reads one group into its place in `words`. */
void counters_read_group(struct counters *counters, size_t index, uint64_t *words);

/* Returns true if the last read found a group that the kernel has stopped for good. */
bool counters_have_died(const struct counters *counters);
