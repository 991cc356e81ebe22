/* Shares out scarce counters among the events of a request. */
#pragma once

#include "backend/plan/plan.h"
#include "backend/plan/request.h"
#include "backend/platforms/platform.h"

/* The counters of a family that other programs hold on one socket, or on threads (socket -1). */
struct shortage {
	const struct pmu_family *family;
	int socket;
	int counters; /* general ones */
	/* Masks of a core's fixed counters. */
	unsigned int contended; /* perhaps held: its events get a group that can starve alone */
	unsigned int held;	/* that group did starve, so it is left out on `held_cpus` */
	struct idset held_cpus;
};

/* A cgroup's has only a lineage. */
struct thread_list {
	int *ids;
	size_t count;
	/*
	 * If not 0, each thread's groups also count what it starts. They would count a newcomer
	 * twice beside a list that has it, so groups are kept only among plans of one lineage.
	 */
	uint64_t generation;
};

struct planner {
	const struct platform *platform;
	struct machine *machine;
	const struct scope *scope;
	const struct shortage *shortages;
	size_t shortage_count;
	int core_counters; /* general ones, as the kernel has said; 0 to go by the platform file */
	bool beside_ipc;   /* another plan counts instructions and cycles on every CPU */
	char *const *open_errors; /* for each event of the request, why to leave it out; or NULL */
	/* One for each of the machine's tasks; or NULL for a plan that is never opened. */
	const struct thread_list *threads;
};

/* How many general counters each of the family's PMUs is planned for; 0 for no limit. */
int planner_counters(const struct planner *planner, const struct pmu_family *family);

/* Its first events are the request's. It never fails: an event that cannot be counted has its
 * `open_error` in the plan. */
struct plan *planner_plan(const struct planner *planner, const struct request *request);
