/* Tracks the threads and cgroups behind -p and -G, as threads come and go and services restart. */
#pragma once

#include "backend/plan/planner.h"
#include "backend/sampler/counters.h"

/* Both arrays have one item per target of the machine. */
struct targets {
	struct target *items;
	struct thread_list *threads;
	size_t count;
	bool threads_given; /* the lists come from targets_set_threads(), not from /proc */
};

void targets_open(struct targets *targets, const struct machine *machine);
void targets_close(struct targets *targets);

/* Copies the lists, and stops tracking the targets in /proc. Returns true if a list changed. */
bool targets_set_threads(struct targets *targets, const struct thread_list *threads);

/* Lists the threads of each process whose list is out of date. Call this before planning. */
void targets_list_threads(struct targets *targets);

/*
 * Returns true if planning reopened a thread's counters, and the caller must then list the threads
 * and plan again. The old counters also covered the threads started since the last listing, and the
 * new ones do not.
 */
bool targets_must_relist(struct targets *targets, const struct counters *counters);

/* Invalidates the readings of counters that lost their target. Returns true if a new plan helps. */
bool targets_check(struct targets *targets, struct snapshot *snapshot);
