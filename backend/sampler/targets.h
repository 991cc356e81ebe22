/* What the names of -p and -G stand for, as threads come and go and services restart. */
#pragma once

#include "backend/plan/planner.h"
#include "backend/sampler/counters.h"

/* Each array has an item for each of the machine's tasks. */
struct targets {
	struct target *tasks;
	struct thread_list *threads; /* for the planner */
	size_t count;
};

void targets_open(struct targets *following, const struct machine *machine);
void targets_close(struct targets *following);

/* Before planning: lists the threads of the processes that need it. */
void targets_list(struct targets *following);

/*
 * After planning. A thread's counters also count what it has started since they were opened, so
 * its process keeps its list for as long as they all stay open. True if some have not: then list
 * and plan again.
 */
bool targets_is_outgrown(struct targets *following, const struct counters *counters);

/* Voids the readings of counters that have lost their task. True if a new plan would find it. */
bool targets_vet(struct targets *following, struct snapshot *snapshot);
