#include "backend/plan/planner.h"

#include <stdlib.h>
#include <string.h>

#include "backend/kernel/target.h"
#include "backend/machine/pci.h"
#include "backend/plan/grouping.h"

/* What is wanted of one box. */
struct order {
	struct bundle *bundles;
	size_t count;
	int taken;
	unsigned int contended;
	unsigned int held;
};

/* The work on one family. Most boxes want what the last one did, and reuse its layout. */
struct family_work {
	const struct planner *planner;
	const struct request *request;
	struct plan *plan;
	const struct pmu_family *family;
	const struct pmu_limits *unit;
	bool *ours; /* for each of the plan's events: of this family, and not refused */
	struct idset sockets_begun;
	struct order order;
	struct layout layout;
};

static size_t next_box(const struct plan *plan)
{
	return plan->group_count ? plan->groups[plan->group_count - 1].box + 1 : 0;
}

static void order_clear(struct order *order)
{
	for (size_t i = 0; i < order->count; i++)
		free(order->bundles[i].counters);
	free(order->bundles);
	*order = (struct order){ 0 };
}

static bool bundle_equal(const struct bundle *a, const struct bundle *b)
{
	if (a->count != b->count || a->always_on != b->always_on ||
	    a->extra_time != b->extra_time || a->optional != b->optional)
		return false;
	for (size_t i = 0; i < a->count; i++)
		if (a->counters[i].event != b->counters[i].event ||
		    a->counters[i].port != b->counters[i].port)
			return false;
	return true;
}

static bool order_equal(const struct order *a, const struct order *b)
{
	if (a->count != b->count || a->taken != b->taken || a->contended != b->contended ||
	    a->held != b->held)
		return false;
	for (size_t i = 0; i < a->count; i++)
		if (!bundle_equal(&a->bundles[i], &b->bundles[i]))
			return false;
	return true;
}

/* Where a box is, and which of the family's events it is to count. */
struct box {
	struct plan_group group;
	int socket;
	bool whole_family; /* the events meant for every box, or for this one by number */
	bool one_a_socket;
	bool continues; /* its groups join the last box's: the same thread on another core PMU */
};

static void order_need(const struct family_work *work, const struct box *box,
		       const struct event_group *need, int port, struct order *order)
{
	struct bundle bundle = {
		.always_on = need->always_on && port < 0,
		.extra_time = need->extra_time,
		.optional = need->optional,
	};

	for (size_t i = 0; i < need->count; i++) {
		const struct encoding *event = &work->plan->events[need->events[i]].encoding;
		bool here = event->box == BOX_ONE_A_SOCKET
				    ? box->one_a_socket
				    : box->whole_family && (event->box < 0 ||
							    event->box == box->group.pmu->number);

		if (work->ours[need->events[i]] && here &&
		    (port < 0 || (encoding_splits(work->unit, work->family, event) &
				  KIND(work->planner->machine->places[port].kind))))
			bundle_add(&bundle, (struct plan_counter){ need->events[i], port });
	}
	if (bundle.count > 0)
		*APPEND(order->bundles, order->count) = bundle;
}

/* An IOMMU tells its devices apart by address, but sees all those behind a VMD as the VMD. */
static void order_devices(const struct family_work *work, const struct box *box,
			  const struct event_group *need, struct order *order)
{
	const struct machine *machine = work->planner->machine;

	FOR_EACH_PLACE(place, machine->kinds[PLACE_DEVICE]) {
		const struct device *device = &machine->devices[place->item];
		struct pci_address address;

		if (device->iommu == box->group.pmu->number &&
		    pci_parse_address(device->address, &address) && address.segment <= UINT16_MAX)
			order_need(work, box, need, (int)place->index, order);
	}
}

static struct order order_for(const struct family_work *work, const struct box *box)
{
	const struct planner *planner = work->planner;
	const struct machine *machine = planner->machine;
	const struct place *place = &machine->places[box->group.place];
	struct order order = { 0 };

	for (size_t i = 0; i < planner->shortage_count; i++) {
		const struct shortage *shortage = &planner->shortages[i];

		if (shortage->family != work->family || shortage->socket != box->socket)
			continue;
		order.taken = shortage->counters;
		order.contended = shortage->contended;
		if (box->group.cpu < 0 || idset_has(&shortage->held_cpus, box->group.cpu))
			order.held = shortage->held;
	}
	for (size_t i = 0; i < work->request->group_count; i++) {
		const struct event_group *need = &work->request->groups[i];

		if (need->cpus_only && box->group.per_task)
			continue;
		order_need(work, box, need, -1, &order);
		if (place->kind == PLACE_BOX && need->kinds & KIND(PLACE_DEVICE))
			order_devices(work, box, need, &order);
		if (place->kind != PLACE_STACK || !(need->kinds & KIND(PLACE_PORT)))
			continue;
		FOR_EACH_PLACE(port, places_in(machine, place, PLACE_PORT))
			if (machine->ports[port->item].part >= 0)
				order_need(work, box, need, (int)port->index, &order);
	}
	return order;
}

int planner_counters(const struct planner *planner, const struct pmu_family *family)
{
	const struct pmu_limits *unit = platform_pmu_limits(planner->platform, family);

	if (planner->core_counters > 0 && strcmp(family->name, "cpu") == 0)
		return planner->core_counters;
	return machine_has_smt(planner->machine) ? unit->counters : unit->counters_without_smt;
}

/*
 * On Sandy Bridge to Haswell, the kernel lets a CPU use only half of its counters while either
 * sibling counts certain events. Siblings multiplex out of step, so one such event limits every
 * group. The workaround stays on if SMT is turned off after boot.
 */
static int erratum_limit(const struct family_work *work, int counters)
{
	int limit = 0;

	for (size_t i = 0; counters <= work->unit->counters && i < work->order.count; i++) {
		const struct bundle *bundle = &work->order.bundles[i];

		for (size_t j = 0; j < bundle->count; j++)
			limit = (int)code_rules_value(
				&work->unit->halving,
				work->plan->events[bundle->counters[j].event].encoding.config[0],
				limit);
	}
	return limit;
}

static void lay_out(struct family_work *work)
{
	bool is_core = strcmp(work->family->name, "cpu") == 0;
	int counters = planner_counters(work->planner, work->family);
	struct budget budget = {
		.plan = work->plan,
		.unit = work->unit,
		.counters = counters,
		.taken = work->order.taken,
		.watchdog = is_core && work->planner->machine->nmi_watchdog,
		.limit = erratum_limit(work, counters),
		.beside_ipc = is_core && work->planner->beside_ipc,
		.contended = work->order.contended,
		.held = work->order.held,
	};

	layout_clear(&work->layout);
	work->layout = layout_make(&budget, work->order.bundles, work->order.count,
				   !is_core && counters > 0);
	for (size_t i = 0; budget.held && i < work->request->event_count; i++) {
		struct plan_event *event = &work->plan->events[i];

		if (work->ours[i] && !event->open_error &&
		    unit_fixed_counter(work->unit, &event->encoding) & budget.held)
			event->open_error =
				xstrdup("another program holds the fixed counter that it needs");
	}
}

static void plan_box(struct family_work *work, struct box *box)
{
	struct order order = order_for(work, box);

	if (order_equal(&order, &work->order)) {
		order_clear(&order);
	} else {
		order_clear(&work->order);
		work->order = order;
		lay_out(work);
	}
	box->group.box = next_box(work->plan) - box->continues;
	box->group.slices = (uint8_t)work->layout.slices;
	for (size_t i = 0; i < work->layout.count; i++) {
		const struct bundle *group = &work->layout.groups[i];

		box->group.turns = group->turns;
		plan_add_group(work->plan, box->group, group->counters, group->count);
	}
}

static bool can_follow(const struct family_work *work, const struct pmu *pmu)
{
	return work->planner->machine->target_count > 0 &&
	       place_kind_of_family(work->family) == PLACE_CPU &&
	       (pmu->cpu_count == 0 || strcmp(work->family->name, "cpu") == 0);
}

/*
 * On a hybrid CPU a thread has groups on each kind of core, and each runs only while the thread
 * is there. They share one box, so that the model adds their counts and times before it scales.
 */
static void plan_threads(struct family_work *work, struct box *box, struct thread_list threads)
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
			if (can_follow(work, box->group.pmu))
				plan_box(work, box);
		}
	}
}

/* A cgroup is counted on each CPU; a process, in each of its threads. */
static void plan_tasks(struct family_work *work, const struct pmu *pmu, const struct cpu *cpu)
{
	const struct thread_list *lists = work->planner->threads;
	const struct thread_list any_one = { .ids = &(int){ 1 }, .count = 1 };

	FOR_EACH_PLACE(task, work->planner->machine->kinds[PLACE_TARGET]) {
		struct thread_list threads = lists ? lists[task->item] : any_one;
		struct box box = {
			.group = { .place = task->index,
				   .per_task = true,
				   .family = work->family,
				   .pmu = pmu,
				   .cpu = cpu ? cpu->id : -1,
				   .thread = -1,
				   .generation = threads.generation },
			.socket = cpu ? cpu->socket : -1,
			.whole_family = true,
		};

		if (target_is_cgroup(task->name) != (cpu != NULL))
			continue;
		if (cpu)
			plan_box(work, &box);
		else
			plan_threads(work, &box, threads);
	}
}

static bool follows_a_cgroup(const struct machine *machine)
{
	for (size_t i = 0; i < machine->target_count; i++)
		if (target_is_cgroup(machine->targets[i]))
			return true;
	return false;
}

static void plan_pmu(struct family_work *work, const struct pmu *pmu)
{
	const struct machine *machine = work->planner->machine;
	const struct scope *scope = work->planner->scope;
	bool per_cpu = place_kind_of_family(work->family) == PLACE_CPU;
	bool follows = can_follow(work, pmu);

	for (size_t i = 0; i < (pmu->cpu_count ? pmu->cpu_count : machine->cpu_count); i++) {
		const struct cpu *cpu =
			pmu->cpu_count ? machine_cpu(machine, pmu->cpus[i]) : &machine->cpus[i];
		const struct place *place =
			cpu ? place_of_pmu(machine, work->family, pmu, cpu->id) : NULL;
		struct box box = { .group = { .family = work->family, .pmu = pmu, .thread = -1 } };

		if (!place || !scope_has_socket(scope, cpu->socket))
			continue;
		if (per_cpu && !scope_has_cpu(scope, cpu)) {
			/* A process's counters go with it to any CPU. */
			if (idset_is_empty(&scope->cpus) && (!follows || follows_a_cgroup(machine)))
				idset_add(&work->plan->skipped_cpus, cpu->id);
			continue;
		}
		box.group.place = place->index;
		box.group.cpu = cpu->id;
		box.socket = cpu->socket;
		box.whole_family = !follows;
		box.one_a_socket = !idset_has(&work->sockets_begun, cpu->socket);
		idset_add(&work->sockets_begun, cpu->socket);
		plan_box(work, &box);
		if (follows)
			plan_tasks(work, pmu, cpu);
	}
}

/* Adds any leader that the event needs to the plan. If that is refused, so is the event. */
static bool secure_leader(struct plan *plan, const struct pmu_limits *unit, size_t event)
{
	struct encoding leader;
	int index;

	if (!required_leader(unit, &plan->events[event].encoding, &leader))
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
		.unit = platform_pmu_limits(planner->platform, family),
		.ours = xcalloc(request->event_count, sizeof(*work.ours)),
	};
	bool any = false;

	for (size_t i = 0; i < request->event_count; i++) {
		work.ours[i] = !plan->events[i].open_error &&
			       strcmp(request->events[i].family, family->name) == 0 &&
			       secure_leader(plan, work.unit, i);
		any |= work.ours[i];
	}
	for (size_t i = 0; any && i < family->pmu_count; i++)
		plan_pmu(&work, &family->pmus[i]);
	if (any)
		plan_tasks(&work, NULL, NULL);
	order_clear(&work.order);
	layout_clear(&work.layout);
	free(work.ours);
}

/* The files need no counter and interrupt no CPU, so quiet CPUs are read too. */
static bool os_place_wanted(const struct planner *planner, const struct place *place,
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

	for (const struct event_group *need = request->groups;
	     need < request->groups + request->group_count; need++)
		for (size_t i = 0; i < need->count; i++)
			kinds[need->events[i]] |= need->kinds;
	for (size_t i = 0; i < request->event_count; i++)
		if (encoding_is_os(&request->events[i]) && !plan->events[i].open_error)
			hashmap_put(&events, request->events[i].family, &kinds[i]);
	for (size_t i = 0; i < machine->os_counter_count; i++) {
		const struct os_counter *os = &machine->os_counters[i];
		const unsigned int *wanted = hashmap_get(&events, os->name);
		const struct place *place = wanted ? machine_place(machine, os->place) : NULL;
		struct plan_group group = {
			.slices = 1, .turns = 1, .os = os, .cpu = -1, .thread = -1
		};

		if (!place || !os_place_wanted(planner, place, *wanted))
			continue;
		group.place = place->index;
		group.box = next_box(plan);
		plan_add_group(plan, group, &(struct plan_counter){ (size_t)(wanted - kinds), -1 },
			       1);
	}
	hashmap_clear(&events);
	free(kinds);
}

static void explain_omissions(const struct request *request, struct plan *plan)
{
	bool *planned = xcalloc(plan->event_count, sizeof(*planned));

	for (size_t i = 0; i < plan->counter_count; i++)
		planned[plan->counters[i].event] = true;
	for (const struct event_group *need = request->groups;
	     need < request->groups + request->group_count; need++) {
		if (need->optional || (need->cpus_only && plan->machine->target_count > 0))
			continue;
		for (size_t i = 0; i < need->count; i++) {
			struct plan_event *event = &plan->events[need->events[i]];

			if (!planned[need->events[i]] && !event->open_error)
				event->open_error = xasprintf(
					"%sno CPU or box that could count it is online and chosen, or its PMU would need more than %d turns",
					plan->machine->target_count ? "the process has ended, or "
								    : "",
					MUX_SLOT_LIMIT);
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
		*APPEND(plan->events, plan->event_count) =
			(struct plan_event){ request->events[i],
					     open_error ? xstrdup(open_error) : NULL };
	}
	for (size_t i = 0; i < planner->machine->family_count; i++)
		plan_family(planner, request, plan, &planner->machine->families[i]);
	plan_os_counters(planner, request, plan);
	explain_omissions(request, plan);
	return plan;
}
