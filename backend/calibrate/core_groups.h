/*
 * A resctrl monitor group for each physical core, so that MBM counts by core. This is the one thing
 * that uncoretop ever changes on a host, and only when asked.
 */
#pragma once

#include <sys/types.h>

#include "backend/base/error.h"
#include "backend/plan/request.h"

struct core_groups {
	pid_t keeper; /* a child that removes the groups when this process ends, however it does */
	int lifeline; /* whose closing tells the keeper so */
};

struct machine;

/*
 * Makes the groups of the cores in `scope`, below the file tree at `root`, or else none. A core
 * that is in another's group is left there, and noted. Call it before starting any thread.
 */
int core_groups_create(struct core_groups *groups, const char *root, const struct machine *machine,
		       const struct scope *scope, struct warnings *warnings, struct error *err);

/* Returns once they are gone. */
void core_groups_remove(struct core_groups *groups);

struct cpu;

/* The name of the place that a CPU's group has if it exists. The caller frees it. */
char *core_group_place(const struct machine *machine, const struct cpu *cpu);
