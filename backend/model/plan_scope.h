/* The part of a machine that a plan counted, which -C, -S, -p and -G narrow. */
#pragma once

#include "backend/metrics/catalog.h"
#include "backend/plan/plan.h"

struct plan_scope {
	const struct machine *machine;
	struct idset cpus;    /* that have counters of their own */
	struct idset sockets; /* that have any counter */
	bool on_tasks;	      /* some counters follow the machine's processes or cgroups */
};

/* Of the counters that `metric` is computed from, or of all of them if it is NULL. */
struct plan_scope plan_scope_of(const struct plan *plan, const struct metric *metric);

/*
 * Whether a figure at the place called `place` sums the same things in two runs. Whole machines
 * are alike whatever their size. So are equal lists of kinds of target, because a process or
 * container that is started again has another name.
 */
bool plan_scopes_are_alike(const struct plan_scope *a, const struct plan_scope *b,
			   const char *place);

/* "the whole machine", "socket 1" and so on. The caller frees it. */
char *plan_scope_describe(const struct plan *plan);
