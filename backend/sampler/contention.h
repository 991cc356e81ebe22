/*
 * Finds out which counters other programs hold, and records that in the planner so that the next
 * plan fits around them. Each function that returns a bool returns true if the plan should change.
 */
#pragma once

#include "backend/plan/planner.h"
#include "backend/sampler/counters.h"

/*
 * Finds how many general counters the cores have, and whether their fixed counters are in use. Call
 * it once the groups are open.
 */
bool contention_probe_cores(struct planner *planner, const struct counters *counters);

/* Gives up one counter per PMU family and socket on which the kernel found a group too large. */
bool contention_shrink_groups(struct planner *planner, const struct counters *counters);

/* Checks the last readings for groups that never run, and for fixed counters that came free. */
bool contention_update(struct planner *planner, const struct counters *counters);

/* Assumes again that all counters are free. */
void contention_forget(struct planner *planner);
