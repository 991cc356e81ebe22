/* Opens, enables and reads the perf groups of a plan. */
#pragma once

#include "backend/kernel/kernel.h"
#include "backend/plan/plan.h"

struct open_group {
	int *fds;	   /* the leader first; NULL if it is not open */
	int error;	   /* -errno if it could not be opened */
	size_t failed;	   /* index of the member that failed to open */
	uint64_t identity; /* hash of what it counts and where, to match it between plans */
	bool enabled;
	bool dead;	     /* it is enabled, but the last read found it stopped */
	uint64_t enabled_ns; /* time enabled, at the last read */
	uint64_t running_ns;
	uint64_t ran_at_ns; /* time enabled, at the last read that showed it had run */
};

/* The groups of one die. Reading them from one of that die's CPUs avoids an interrupt. */
struct read_domain {
	int socket; /* -1 for the groups that can be read from any CPU */
	int die;
	struct idset cpus;
	size_t *groups;
	size_t count;
};

/* Initialize this by setting `kernel` and zeroing the rest. */
struct counters {
	struct kernel *kernel;
	struct plan *plan;
	struct open_group *groups; /* one per group of the plan */
	struct read_domain *domains;
	size_t domain_count;
	size_t here; /* the domain that the thread was last moved to */
	bool moved;
	bool retries_failed; /* one of this plan's groups has used up its open attempts */
};

/*
 * Switches to `plan`. Groups that were also in the last plan keep counting, and new groups start
 * disabled. Returns how many groups could not be opened.
 */
size_t counters_open(struct counters *counters, struct plan *plan);
void counters_close(struct counters *counters);

/* Opens and closes one member of a group, alone or under its leader. Returns 0 or -errno. */
int counters_try(const struct counters *counters, const struct plan_group *group, size_t member,
		 bool with_leader);

/*
 * Reads every group into `words`, unless that is NULL, and then enables only the groups of the
 * current mux slots. `slots[n]` is the current slot of the boxes that multiplex over n slots.
 */
void counters_read_and_multiplex(struct counters *counters, uint64_t *words, const uint8_t *slots);

/* Returns true if the last read found a group that the kernel has stopped for good. */
bool counters_have_died(const struct counters *counters);
