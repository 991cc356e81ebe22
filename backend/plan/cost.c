#include "backend/plan/cost.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The groups of one box. */
struct box {
	const struct plan *plan;
	const struct plan_group *first;
	const struct plan_group *end;
	bool rotated; /* by the kernel, which gives each group the same time */
};

static struct scope narrowest_scope(const struct planner *planner)
{
	const struct machine *machine = planner->machine;
	struct scope scope = { 0 };

	for (const struct cpu *cpu = machine->cpus; cpu < machine->cpus + machine->cpu_count;
	     cpu++) {
		if (!scope_has_cpu(planner->scope, cpu))
			continue;
		idset_add(&scope.cpus, cpu->id);
		idset_add(&scope.sockets, cpu->socket);
		break;
	}
	return scope;
}

static struct plan *plan_one_family(const struct planner *planner, const struct request *request,
				    const struct pmu_family *family)
{
	char **open_errors = xcalloc(request->event_count, sizeof(*open_errors));
	struct scope scope = narrowest_scope(planner);
	struct planner narrow = *planner;
	char left_out[] = "";
	struct plan *plan;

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
	for (const struct event_group *need = request->groups;
	     need < request->groups + request->group_count; need++)
		for (size_t i = 0; i < need->count && !need->optional; i++)
			if (need->events[i] == event)
				return true;
	return false;
}

/* The share of the time that a counter has, or 0 if an earlier group holds it too. */
static double share_of(const struct box *box, const struct plan_counter *counter)
{
	double share = 0;

	for (const struct plan_group *group = box->first; group < box->end; group++) {
		for (size_t i = 0; i < group->count; i++) {
			const struct plan_counter *other = &box->plan->counters[group->first + i];

			if (other->event != counter->event || other->port != counter->port)
				continue;
			if (other < counter)
				return 0;
			share += box->rotated ? 1.0 / (double)(box->end - box->first)
					      : plan_group_share(group);
		}
	}
	return share;
}

static struct cost cost_of_box(const struct box *box, const struct request *request)
{
	struct cost cost = { .share = 1 };

	for (size_t i = box->first->first; i < box->end[-1].first + box->end[-1].count; i++) {
		const struct plan_counter *counter = &box->plan->counters[i];
		double share = is_needed(request, counter->event) ? share_of(box, counter) : 0;

		cost.events += share > 0;
		cost.share = share > 0 ? fmin(cost.share, share) : cost.share;
	}
	cost.turns = box->rotated ? (int)(box->end - box->first) : box->first->slices;
	return cost;
}

struct cost cost_of(const struct planner *planner, const struct request *request,
		    const struct pmu_family *family)
{
	struct plan *plan = plan_one_family(planner, request, family);
	struct box box = { .plan = plan, .rotated = strcmp(family->name, "cpu") == 0 };
	struct cost worst = { .share = 1 };

	for (size_t first = 0, end = 0; first < plan->group_count; first = end) {
		struct cost cost;

		while (end < plan->group_count && plan->groups[end].box == plan->groups[first].box)
			end++;
		box.first = plan->groups + first;
		box.end = plan->groups + end;
		cost = cost_of_box(&box, request);
		worst = cost.events > worst.events ? cost : worst;
	}
	worst.counters = planner_counters(planner, family);
	plan_unref(plan);
	return worst;
}
