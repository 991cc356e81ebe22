/* What the names of -p and -G stand for, as threads come and go and services restart. */
#pragma once

#include "backend/plan/planner.h"
#include "backend/sampler/counters.h"

/* Each array has an item for each of the machine's tasks. */
struct following {
	struct followed *tasks;
	struct thread_list *threads; /* for the planner */
	size_t count;
};

void following_open(struct following *following, const struct machine *machine);
void following_close(struct following *following);

/* Before planning: lists the threads of the processes that need it. */
void following_list(struct following *following);

/*
 * After planning. A thread's counters also count what it has started since they were opened, so
 * its process keeps its list for as long as they all stay open. True if some have not: then list
 * and plan again.
 */
bool following_is_outgrown(struct following *following, const struct counters *counters);

/* Voids the readings of counters that have lost their task. True if a new plan would find it. */
bool following_vet(struct following *following, struct snapshot *snapshot);
