#include "backend/plan/cost.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The groups of one box. */
struct box_groups {
	const struct plan *plan;
	const struct plan_group *first;
	const struct plan_group *end;
	bool kernel_mux; /* the kernel multiplexes them, and gives each the same time */
};

/* Plans the family's events alone, on the first CPU in scope and its socket. */
static struct plan *plan_one_family(const struct planner *planner, const struct request *request,
				    const struct pmu_family *family)
{
	const struct machine *machine = planner->machine;
	char **open_errors = xcalloc(request->event_count, sizeof(*open_errors));
	struct scope scope = { 0 };
	struct planner narrow = *planner;
	char left_out[] = "";
	struct plan *plan;

	for (size_t i = 0; i < machine->cpu_count; i++) {
		if (scope_has_cpu(planner->scope, &machine->cpus[i])) {
			idset_add(&scope.cpus, machine->cpus[i].id);
			idset_add(&scope.sockets, machine->cpus[i].socket);
			break;
		}
	}
	for (size_t i = 0; i < request->event_count; i++)
		if (strcmp(request->events[i].family, family->name) != 0)
			open_errors[i] = left_out;
	narrow.scope = &scope;
	narrow.open_errors = open_errors;
	plan = planner_plan(&narrow, request);
	free(open_errors);
	return plan;
}

static bool is_needed(const struct request *request, size_t event)
{
	for (const struct event_group *group = request->groups;
	     group < request->groups + request->group_count; group++)
		for (size_t i = 0; i < group->count && !group->optional; i++)
			if (group->events[i] == event)
				return true;
	return false;
}

/* Returns a counter's share of the time, or 0 if it repeats a counter of an earlier group. */
static double share_of(const struct box_groups *box, const struct plan_counter *counter)
{
	double share = 0;

	for (const struct plan_group *group = box->first; group < box->end; group++) {
		for (size_t i = 0; i < group->count; i++) {
			const struct plan_counter *other = &box->plan->counters[group->first + i];

			if (other->event != counter->event || other->port != counter->port)
				continue;
			if (other < counter)
				return 0;
			share += box->kernel_mux ? 1.0 / (double)(box->end - box->first)
						 : plan_group_share(group);
		}
	}
	return share;
}

struct cost cost_of(const struct planner *planner, const struct request *request,
		    const struct pmu_family *family)
{
	struct plan *plan = plan_one_family(planner, request, family);
	bool is_core = strcmp(family->name, "cpu") == 0;
	struct box_groups box = { .plan = plan };
	struct cost worst = { .share = 1 };

	for (size_t first = 0, end = 0; first < plan->group_count; first = end) {
		struct cost cost = { .share = 1 };

		while (end < plan->group_count && plan->groups[end].box == plan->groups[first].box)
			end++;
		box.first = plan->groups + first;
		box.end = plan->groups + end;
		box.kernel_mux = is_core && box.first->mux_slots == 1;
		for (size_t i = box.first->first; i < box.end[-1].first + box.end[-1].count; i++) {
			const struct plan_counter *counter = &plan->counters[i];
			double share =
				is_needed(request, counter->event) ? share_of(&box, counter) : 0;

			cost.events += share > 0;
			cost.share = share > 0 ? fmin(cost.share, share) : cost.share;
		}
		cost.mux_slots = box.kernel_mux ? (int)(end - first) : box.first->mux_slots;
		worst = cost.events > worst.events ? cost : worst;
	}
	worst.counters = planner_counters(planner, family);
	plan_unref(plan);
	return worst;
}
