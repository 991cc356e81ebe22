#include "backend/plan/planner.h"

#include <stdlib.h>
#include <string.h>

#include "backend/kernel/target.h"
#include "backend/machine/pci.h"
#include "backend/plan/grouping.h"
#include "backend/plan/spread.h"

/* The counters requested of one box, and what other programs hold there. */
struct box_request {
	struct counter_set *sets;
	size_t count;
	int taken;
	unsigned int contended;
	unsigned int held;
	bool per_task;
};

/* The state of planning one family. Most boxes repeat the last request, and reuse its layout. */
struct family_work {
	const struct planner *planner;
	const struct request *request;
	struct plan *plan;
	const struct pmu_family *family;
	const struct pmu_limits *limits;
	bool *ours;		    /* per event: it belongs to this family and has no open error */
	struct idset sockets_begun; /* the sockets that already have a box of this family */
	struct box_request counted;
	struct layout layout;
};

static size_t next_box(const struct plan *plan)
{
	return plan->group_count ? plan->groups[plan->group_count - 1].box + 1 : 0;
}

static void box_request_clear(struct box_request *counted)
{
	for (size_t i = 0; i < counted->count; i++)
		free(counted->sets[i].counters);
	free(counted->sets);
	*counted = (struct box_request){ 0 };
}

static bool box_request_equal(const struct box_request *a, const struct box_request *b)
{
	if (a->count != b->count || a->taken != b->taken || a->contended != b->contended ||
	    a->held != b->held || a->per_task != b->per_task)
		return false;
	for (const struct counter_set *x = a->sets, *y = b->sets; x < a->sets + a->count;
	     x++, y++) {
		if (x->count != y->count || x->always_on != y->always_on ||
		    x->extra_time != y->extra_time || x->optional != y->optional)
			return false;
		for (size_t i = 0; i < x->count; i++)
			if (x->counters[i].event != y->counters[i].event ||
			    x->counters[i].port != y->counters[i].port)
				return false;
	}
	return true;
}

/* Where a box is, and which of the family's events it is to count. */
struct planned_box {
	struct plan_group group;
	int socket;
	bool whole_family;    /* it counts the events meant for all boxes, or for its own number */
	bool first_of_socket; /* it counts the events that are needed only once per socket */
	bool always_on_only;  /* see struct thread_list */
	bool continues;	      /* it joins the previous box: the same thread on another core PMU */
};

static void request_group(const struct family_work *work, const struct planned_box *box,
			  const struct event_group *group, int port, struct box_request *counted)
{
	struct counter_set set = {
		.always_on = group->always_on && port < 0,
		.extra_time = group->extra_time,
		.optional = group->optional,
	};

	for (size_t i = 0; i < group->count; i++) {
		const struct encoding *event = &work->plan->events[group->events[i]].encoding;
		bool here = event->box == BOX_ONE_PER_SOCKET
				    ? box->first_of_socket
				    : box->whole_family && (event->box < 0 ||
							    event->box == box->group.pmu->number);

		if (work->ours[group->events[i]] && here &&
		    (port < 0 || (encoding_splits(work->limits, work->family, event) &
				  KIND(work->planner->machine->places[port].kind))))
			counter_set_add(&set, (struct plan_counter){ group->events[i], port });
	}
	if (set.count > 0)
		*APPEND(counted->sets, counted->count) = set;
}

/* Returns whether the slices count the request's slice sets, all of whose events must work. */
static bool uses_slice_sets(const struct family_work *work)
{
	const struct request *request = work->request;

	for (size_t i = 0; i < request->slice_set_count; i++)
		for (size_t j = 0; j < request->slice_sets[i].count; j++)
			if (!work->ours[request->slice_sets[i].events[j]])
				return false;
	return request->slice_set_count > 0;
}

static struct box_request box_request_for(const struct family_work *work,
					  const struct planned_box *box)
{
	const struct planner *planner = work->planner;
	const struct machine *machine = planner->machine;
	const struct place *place = &machine->places[box->group.place];
	struct box_request counted = { .per_task = box->group.per_task };

	for (size_t i = 0; i < planner->contention_count; i++) {
		const struct contention *contention = &planner->contentions[i];

		if (contention->family != work->family || contention->socket != box->socket)
			continue;
		counted.taken = contention->counters;
		counted.contended = contention->contended;
		if (box->group.cpu < 0 || idset_has(&contention->held_cpus, box->group.cpu))
			counted.held = contention->held;
	}
	if (uses_slice_sets(work)) {
		struct slice_set set = *slice_set_of(work->request, machine, place);
		struct event_group group = { .events = set.events, .count = set.count };

		request_group(work, box, &group, -1, &counted);
		return counted;
	}
	for (size_t i = 0; i < work->request->group_count; i++) {
		const struct event_group *group = &work->request->groups[i];

		if (group->cpus_only && box->group.per_task)
			continue;
		if (box->always_on_only && !group->always_on)
			continue;
		request_group(work, box, group, -1, &counted);
		/* An IOMMU filters by address, but sees all devices behind a VMD as the VMD. */
		if (place->kind == PLACE_BOX && group->kinds & KIND(PLACE_DEVICE)) {
			FOR_EACH_PLACE(at, machine->kinds[PLACE_DEVICE]) {
				const struct device *device = &machine->devices[at->item];
				struct pci_address address;

				if (device->iommu == box->group.pmu->number &&
				    pci_parse_address(device->address, &address) &&
				    address.segment <= UINT16_MAX)
					request_group(work, box, group, (int)at->index, &counted);
			}
		}
		if (place->kind == PLACE_STACK && group->kinds & KIND(PLACE_PORT))
			FOR_EACH_PLACE(port, places_in(machine, place, PLACE_PORT))
				if (machine->ports[port->item].part >= 0)
					request_group(work, box, group, (int)port->index, &counted);
	}
	return counted;
}

int planner_counters(const struct planner *planner, const struct pmu_family *family)
{
	const struct pmu_limits *limits = platform_pmu_limits(planner->platform, family);

	if (planner->core_counters > 0 && strcmp(family->name, "cpu") == 0)
		return planner->core_counters;
	return machine_has_smt(planner->machine) ? limits->counters : limits->counters_without_smt;
}

/*
 * On Sandy Bridge to Haswell, the kernel lets a CPU use only half of its counters while either
 * sibling counts certain events. Siblings multiplex out of step, so one such event limits every
 * group. The workaround stays on if SMT is turned off after boot.
 */
static int erratum_limit(const struct family_work *work, int counters)
{
	int limit = 0;

	for (size_t i = 0; counters <= work->limits->counters && i < work->counted.count; i++) {
		const struct counter_set *set = &work->counted.sets[i];

		for (size_t j = 0; j < set->count; j++)
			limit = (int)code_rules_value(
				&work->limits->halving,
				work->plan->events[set->counters[j].event].encoding.config[0],
				limit);
	}
	return limit;
}

static void make_layout(struct family_work *work)
{
	bool is_core = strcmp(work->family->name, "cpu") == 0;
	int counters = planner_counters(work->planner, work->family);
	enum mux_method method = MUX_BY_KERNEL;
	struct budget budget = {
		.plan = work->plan,
		.limits = work->limits,
		.counters = counters,
		.taken = work->counted.taken,
		.watchdog = is_core && work->planner->machine->nmi_watchdog,
		.limit = erratum_limit(work, counters),
		.beside_ipc = is_core && work->planner->beside_ipc,
		.contended = work->counted.contended,
		.held = work->counted.held,
	};

	/* The kernel's timer multiplexes a task's groups only on CPUs that are running the task. */
	if (counters > 0 && !work->counted.per_task)
		method = is_core ? MUX_WHOLE_GROUPS : MUX_BESIDE_ALWAYS_ON;
	layout_clear(&work->layout);
	work->layout = layout_make(&budget, work->counted.sets, work->counted.count, method);
	for (size_t i = 0; budget.held && i < work->request->event_count; i++) {
		struct plan_event *event = &work->plan->events[i];

		if (work->ours[i] && !event->open_error &&
		    required_fixed_counter(work->limits, &event->encoding) & budget.held)
			event->open_error =
				xstrdup("another program holds the fixed counter that it needs");
	}
}

static void plan_box(struct family_work *work, struct planned_box *box)
{
	struct box_request counted = box_request_for(work, box);

	if (box_request_equal(&counted, &work->counted)) {
		box_request_clear(&counted);
	} else {
		box_request_clear(&work->counted);
		work->counted = counted;
		make_layout(work);
	}
	box->group.box = next_box(work->plan) - box->continues;
	box->group.mux_slots = (uint8_t)work->layout.slots;
	for (size_t i = 0; i < work->layout.count; i++) {
		const struct counter_set *group = &work->layout.groups[i];

		box->group.mux_mask = group->mux_mask;
		plan_add_group(work->plan, box->group, group->counters, group->count);
	}
}

static bool counts_targets(const struct family_work *work, const struct pmu *pmu)
{
	return work->planner->machine->target_count > 0 &&
	       place_kind_of_family(work->family) == PLACE_CPU &&
	       (pmu->cpu_count == 0 || strcmp(work->family->name, "cpu") == 0);
}

/*
 * On a hybrid CPU a thread has groups on each kind of core, and each runs only while the thread
 * is there. They share one box, so that the model adds their counts and times before it scales.
 */
static void plan_threads(struct family_work *work, struct planned_box *box,
			 struct thread_list threads)
{
	const struct pmu_family *family = work->family;

	box->group.user_only = work->planner->scope->user_only;
	for (size_t i = 0; i < threads.count; i++) {
		size_t first = work->plan->group_count;

		box->group.thread = threads.ids[i];
		for (size_t j = 0; j < family->pmu_count; j++) {
			box->group.pmu = &family->pmus[j];
			box->continues =
				work->plan->group_count > first && box->group.pmu->cpu_count > 0;
			if (counts_targets(work, box->group.pmu))
				plan_box(work, box);
		}
	}
}

/* Plans the cgroups on `cpu`, or with a NULL `cpu` the processes, which are counted per thread. */
static void plan_targets(struct family_work *work, const struct pmu *pmu, const struct cpu *cpu)
{
	const struct thread_list *lists = work->planner->threads;
	const struct thread_list any_one = { .ids = &(int){ 1 }, .count = 1 };

	FOR_EACH_PLACE(target, work->planner->machine->kinds[PLACE_TARGET]) {
		struct thread_list threads = lists ? lists[target->item] : any_one;
		struct planned_box box = {
			.group = { .place = target->index,
				   .per_task = true,
				   .family = work->family,
				   .pmu = pmu,
				   .cpu = cpu ? cpu->id : -1,
				   .thread = -1,
				   .generation = threads.generation },
			.socket = cpu ? cpu->socket : -1,
			.whole_family = true,
			.always_on_only =
				threads.always_on_only && strcmp(work->family->name, "cpu") == 0,
		};

		if (target_is_cgroup(target->name) != (cpu != NULL))
			continue;
		if (cpu)
			plan_box(work, &box);
		else
			plan_threads(work, &box, threads);
	}
}

static void plan_pmu(struct family_work *work, const struct pmu *pmu)
{
	const struct machine *machine = work->planner->machine;
	const struct scope *scope = work->planner->scope;
	enum place_kind kind = place_kind_of_family(work->family);
	bool per_cpu = kind == PLACE_CPU || kind == PLACE_CORE;
	bool per_target = counts_targets(work, pmu);
	bool any_cgroup = false;

	for (size_t i = 0; i < machine->target_count; i++)
		any_cgroup |= target_is_cgroup(machine->targets[i]);
	for (size_t i = 0; i < (pmu->cpu_count ? pmu->cpu_count : machine->cpu_count); i++) {
		const struct cpu *cpu =
			pmu->cpu_count ? machine_cpu(machine, pmu->cpus[i]) : &machine->cpus[i];
		const struct place *place =
			cpu ? place_of_pmu(machine, work->family, pmu, cpu->id) : NULL;
		struct planned_box box = {
			.group = { .family = work->family, .pmu = pmu, .thread = -1 }
		};

		if (!place || !scope_has_socket(scope, cpu->socket))
			continue;
		if (per_cpu && !scope_has_cpu(scope, cpu)) {
			/* A process's counters follow it to any CPU, so it skips none. */
			if (idset_is_empty(&scope->cpus) && (!per_target || any_cgroup))
				idset_add(&work->plan->skipped_cpus, cpu->id);
			continue;
		}
		box.group.place = place->index;
		box.group.cpu = cpu->id;
		box.socket = cpu->socket;
		box.whole_family = !per_target;
		box.first_of_socket = !idset_has(&work->sockets_begun, cpu->socket);
		idset_add(&work->sockets_begun, cpu->socket);
		plan_box(work, &box);
		if (per_target)
			plan_targets(work, pmu, cpu);
	}
}

/* Adds the event's required leader to the plan. Returns false if that leader cannot be opened. */
static bool add_leader(struct plan *plan, const struct pmu_limits *limits, size_t event)
{
	struct encoding leader;
	int index;

	if (!required_leader(limits, &plan->events[event].encoding, &leader))
		return true;
	index = plan_find_event(plan, &leader);
	if (index < 0)
		APPEND(plan->events, plan->event_count)->encoding = leader;
	else if (plan->events[index].open_error)
		plan->events[event].open_error = xstrdup(plan->events[index].open_error);
	return !plan->events[event].open_error;
}

static void plan_family(const struct planner *planner, const struct request *request,
			struct plan *plan, const struct pmu_family *family)
{
	struct family_work work = {
		.planner = planner,
		.request = request,
		.plan = plan,
		.family = family,
		.limits = platform_pmu_limits(planner->platform, family),
		.ours = xcalloc(request->event_count, sizeof(*work.ours)),
	};
	bool any = false;

	for (size_t i = 0; i < request->event_count; i++) {
		work.ours[i] = !plan->events[i].open_error &&
			       strcmp(request->events[i].family, family->name) == 0 &&
			       add_leader(plan, work.limits, i);
		any |= work.ours[i];
	}
	for (size_t i = 0; any && i < family->pmu_count; i++)
		plan_pmu(&work, &family->pmus[i]);
	if (any)
		plan_targets(&work, NULL, NULL);
	box_request_clear(&work.counted);
	layout_clear(&work.layout);
	free(work.ours);
}

/* Reading a file takes no counter and interrupts no CPU, so isolated CPUs are included. */
static bool os_place_in_scope(const struct planner *planner, const struct place *place,
			      unsigned int kinds)
{
	const struct scope *scope = planner->scope;

	if (place->kind == PLACE_RESCTRL_GROUP)
		return kinds & KIND(PLACE_RESCTRL_GROUP);
	if (place->kind == PLACE_CPU && !idset_is_empty(&scope->cpus) &&
	    !idset_has(&scope->cpus, place->number))
		return false;
	return !place->socket || scope_has_socket(scope, place->socket->number);
}

static void plan_os_counters(const struct planner *planner, const struct request *request,
			     struct plan *plan)
{
	const struct machine *machine = planner->machine;
	unsigned int *kinds = xcalloc(request->event_count, sizeof(*kinds));
	struct hashmap events = { 0 };

	for (const struct event_group *group = request->groups;
	     group < request->groups + request->group_count; group++)
		for (size_t i = 0; i < group->count; i++)
			kinds[group->events[i]] |= group->kinds;
	for (size_t i = 0; i < request->event_count; i++)
		if (encoding_is_os(&request->events[i]) && !plan->events[i].open_error)
			hashmap_put(&events, request->events[i].family, &kinds[i]);
	for (size_t i = 0; i < machine->os_counter_count; i++) {
		const struct os_counter *os = &machine->os_counters[i];
		const unsigned int *requested = hashmap_get(&events, os->name);
		const struct place *place = requested ? machine_place(machine, os->place) : NULL;
		struct plan_group group = {
			.mux_slots = 1, .mux_mask = 1, .os = os, .cpu = -1, .thread = -1
		};

		if (!place || !os_place_in_scope(planner, place, *requested))
			continue;
		group.place = place->index;
		group.box = next_box(plan);
		plan_add_group(plan, group,
			       &(struct plan_counter){ (size_t)(requested - kinds), -1 }, 1);
	}
	hashmap_clear(&events);
	free(kinds);
}

static void explain_omissions(const struct request *request, struct plan *plan)
{
	bool *planned = xcalloc(plan->event_count, sizeof(*planned));
	const char *ended = plan->machine->target_count ? "the process has ended, or " : "";

	for (size_t i = 0; i < plan->counter_count; i++)
		planned[plan->counters[i].event] = true;
	for (const struct event_group *group = request->groups;
	     group < request->groups + request->group_count; group++) {
		if (group->optional || (group->cpus_only && plan->machine->target_count > 0))
			continue;
		for (size_t i = 0; i < group->count; i++) {
			struct plan_event *event = &plan->events[group->events[i]];

			if (!planned[group->events[i]] && !event->open_error)
				event->open_error = xasprintf(
					"%sno online, selected CPU or box can count it, or its PMU would need more than %d multiplexing slots",
					ended, MUX_SLOT_LIMIT);
		}
	}
	free(planned);
}

struct plan *planner_plan(const struct planner *planner, const struct request *request)
{
	struct plan *plan = plan_new(planner->machine);

	plan->core_counters = planner->core_counters;
	for (size_t i = 0; i < request->event_count; i++) {
		const char *open_error = planner->open_errors ? planner->open_errors[i] : NULL;
		const struct pmu_family *family =
			machine_family(planner->machine, request->events[i].family);

		if (!open_error && family)
			open_error = family_defect(family);
		APPEND(plan->events, plan->event_count)->encoding = request->events[i];
		plan->events[i].open_error = open_error ? xstrdup(open_error) : NULL;
	}
	for (size_t i = 0; i < planner->machine->family_count; i++)
		plan_family(planner, request, plan, &planner->machine->families[i]);
	plan_os_counters(planner, request, plan);
	explain_omissions(request, plan);
	return plan;
}
