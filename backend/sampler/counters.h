/* A plan's open perf groups. */
#pragma once

#include "backend/kernel/kernel.h"
#include "backend/plan/plan.h"

struct open_group {
	int *fds;	   /* the leader first; NULL if it is not open */
	int error;	   /* -errno if it could not be opened */
	size_t failed;	   /* the member that the error was for */
	uint64_t identity; /* equal for groups that count the same on the same PMU */
	bool enabled;
	bool dead; /* it should have been counting, and the last reading found it stopped */
	uint64_t enabled_ns; /* at the last reading */
	uint64_t running_ns;
	uint64_t ran_at_ns; /* its enabled time when it was last seen to have run */
};

/* The groups that are read from one die, so that they cost no interrupt; or else from anywhere. */
struct domain {
	int socket; /* -1 for anywhere */
	int die;
	struct idset cpus;
	size_t *groups;
	size_t count;
};

/* Starts zeroed but for `kernel`. */
struct counters {
	struct kernel *kernel;
	struct plan *plan;
	struct open_group *groups; /* one for each of the plan's */
	struct domain *domains;
	size_t domain_count;
	size_t here; /* the domain that the thread was last moved to */
	bool moved;
	bool retries_failed; /* some group of this plan could not be opened however often it was
				tried */
};

/*
 * Changes to `plan`, keeping the groups that it shares with the last one counting. New groups
 * start disabled. Returns how many could not be opened.
 */
size_t counters_open(struct counters *counters, struct plan *plan);
void counters_close(struct counters *counters);

/* Opens one member of a group, with only its leader if it needs one, and closes it: 0 or -errno. */
int counters_try(const struct counters *counters, const struct plan_group *group, size_t member,
		 bool with_leader);

/*
 * Reads every group into `words` unless that is NULL, and then lets just those count whose turn
 * it is. `slices[n]` is the current one for boxes that divide the time into n.
 */
void counters_read_and_rotate(struct counters *counters, uint64_t *words, const uint8_t *slices);

/* Whether the last reading found a group that the kernel has stopped for good. */
bool counters_have_died(const struct counters *counters);
