/*
 * --mbm-groups creates one resctrl monitoring group per physical core, so that MBM counts per core.
 * This is the only change that uncoretop ever makes to a host.
 */
#pragma once

#include <sys/types.h>

#include "backend/base/error.h"
#include "backend/plan/request.h"

struct cpu;
struct machine;

/* A zeroed struct means that there are no groups. */
struct core_groups {
	pid_t cleaner; /* a child that removes the groups when we exit, even if we are killed */
	int pipe_fd;   /* the write end of a pipe; the child removes the groups when it closes */
};

/*
 * Creates a group for each core in `scope`, in the resctrl tree under `root`. On failure it creates
 * none. A core in someone else's group stays there, with a warning. It forks, so call it before
 * starting any thread.
 */
int core_groups_create(struct core_groups *groups, const char *root, const struct machine *machine,
		       const struct scope *scope, struct warnings *warnings, struct error *err);

/* Removes the groups, and waits until they are gone. */
void core_groups_remove(struct core_groups *groups);

/* Returns the place name of the group for this CPU's core. The caller frees it. */
char *core_group_place(const struct machine *machine, const struct cpu *cpu);
