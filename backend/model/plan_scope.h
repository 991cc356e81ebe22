/* A plan's scope is the part of the machine that it counts. -C, -S, -p and -G narrow it. */
#pragma once

#include "backend/metrics/catalog.h"
#include "backend/plan/plan.h"

struct plan_scope {
	const struct machine *machine;
	struct idset cpus;    /* CPUs that have counters of their own */
	struct idset sockets; /* sockets that have any counter */
	bool on_tasks;	      /* Some counters are attached to processes or cgroups. */
};

/* Returns the scope of the counters that `metric` uses, or of all counters if it is NULL. */
struct plan_scope plan_scope_of(const struct plan *plan, const struct metric *metric);

/*
 * Returns whether a value at `place` sums the same things in two runs. Two whole machines are alike
 * whatever their size. Targets are compared only by number and kind, because a process or container
 * gets a new name when it is restarted.
 */
bool plan_scopes_are_alike(const struct plan_scope *a, const struct plan_scope *b,
			   const char *place);

/* Returns a phrase such as "the whole machine" or "socket 1". The caller frees it. */
char *plan_scope_describe(const struct plan *plan);
