#include "backend/sampler/collector.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "backend/base/clock.h"
#include "backend/sampler/contention.h"
#include "backend/sampler/idle_cpus.h"
#include "backend/sampler/mux.h"
#include "backend/sampler/open_fallback.h"
#include "backend/sampler/os_files.h"
#include "backend/sampler/targets.h"

/* After this long, the collector tries again to use counters that another program held. */
#define CONTENTION_RETRY_NS (600 * NS_PER_S)

/*
 * Counters that wrap are read this often, however long the interval. Skylake's free-running IIO
 * counters wrap in 17 s without the kernel noticing, and powercap's energy wraps in two minutes.
 */
#define REREAD_NS (10 * NS_PER_S)

/* A new request discards an interval shorter than this, because its values would be noise. */
#define MIN_INTERVAL_NS (20 * NS_PER_MS)

enum next_step { STEP_NONE, STEP_COUNT, STEP_CUT, STEP_CUT_AND_PLAN, STEP_PLAN };

struct collector {
	struct kernel *kernel;
	struct scope scope;
	struct planner planner;
	struct targets targets;
	struct request *request;
	struct timing timing;
	enum next_step next;
	int64_t planned_ns;
	int64_t interval_start_ns;
	struct counters counters;
	struct idle_cpus idle;
	struct os_files files;
	struct mux mux;
	bool wraps;
	int64_t reread_ns; /* time of the next read of the counters that wrap */
	struct snapshot unused;
	size_t descriptors_per_thread; /* 0 until it has been computed for the current plan */
};

struct collector *collector_new(struct kernel *kernel, const struct platform *platform,
				struct machine *machine, const struct scope *scope)
{
	struct collector *collector = xcalloc(1, sizeof(*collector));

	collector->kernel = collector->counters.kernel = collector->files.kernel = kernel;
	if (scope)
		collector->scope = *scope;
	collector->idle.counters = &collector->counters;
	targets_open(&collector->targets, machine);
	collector->planner = (struct planner){
		.platform = platform,
		.machine = machine_ref(machine),
		.scope = &collector->scope,
		.threads = collector->targets.threads,
	};
	return collector;
}

void collector_free(struct collector *collector)
{
	if (!collector)
		return;
	os_files_close(&collector->files);
	idle_cpus_close(&collector->idle);
	counters_close(&collector->counters);
	contention_forget(&collector->planner);
	targets_close(&collector->targets);
	machine_unref(collector->planner.machine);
	request_free(collector->request);
	snapshot_clear(&collector->unused);
	free(collector);
}

static int64_t now_ns(const struct collector *collector)
{
	return collector->kernel->ops->now_ns(collector->kernel, CLOCK_MONOTONIC);
}

void collector_set_request(struct collector *collector, struct request *request,
			   struct timing timing)
{
	bool has_interval = collector->next == STEP_CUT || collector->next == STEP_CUT_AND_PLAN ||
			    (collector->next == STEP_COUNT &&
			     now_ns(collector) - collector->interval_start_ns >= MIN_INTERVAL_NS);

	if (!collector->request || !request_equal(request, collector->request) ||
	    timing.interval_ns != collector->timing.interval_ns)
		collector->next = has_interval ? STEP_CUT_AND_PLAN : STEP_PLAN;
	request_free(collector->request);
	collector->request = request;
	collector->timing = timing;
	collector->descriptors_per_thread = 0;
}

void collector_set_threads(struct collector *collector, const struct thread_list *threads)
{
	size_t total = 0;

	collector->planner.beside_ipc = true;
	if (targets_set_threads(&collector->targets, threads))
		collector->next = STEP_PLAN;
	for (size_t i = 0; i < collector->targets.count; i++)
		total += threads[i].count;
	if (total > 0 || collector->next == STEP_NONE)
		return;
	counters_close(&collector->counters);
	contention_forget(&collector->planner);
	collector->descriptors_per_thread = 0;
	collector->next = STEP_NONE;
}

void collector_cut(struct collector *collector)
{
	if (collector->next == STEP_COUNT)
		collector->next = STEP_CUT;
}

int64_t collector_deadline_ns(const struct collector *collector)
{
	if (collector->next == STEP_NONE)
		return INT64_MAX;
	if (collector->next != STEP_COUNT)
		return 0;
	return MIN(mux_deadline_ns(&collector->mux), collector->reread_ns);
}

static void take_snapshot(struct collector *collector, struct snapshot *snapshot)
{
	snapshot_use_plan(snapshot, collector->counters.plan);
	snapshot->monotonic_ns = now_ns(collector);
	snapshot->realtime_ns = collector->kernel->ops->now_ns(collector->kernel, CLOCK_REALTIME);
	collector->reread_ns = collector->wraps ? snapshot->monotonic_ns + REREAD_NS : INT64_MAX;
	os_files_read(&collector->files, snapshot->words);
	idle_cpus_read(&collector->idle, snapshot->words, collector->mux.slots,
		       collector->next != STEP_COUNT);
	snapshot->interrupts = collector_interrupts(collector);
}

static void begin_plan(struct collector *collector, struct snapshot *snapshot)
{
	struct timing timing = collector->timing;
	struct mux *mux = &collector->mux;
	int64_t length_ns = timing.interval_ns;
	struct plan *plan;

	os_files_close(&collector->files);
	do {
		targets_list_threads(&collector->targets);
		open_with_fallback(&collector->planner, collector->request, &collector->counters);
	} while (targets_must_relist(&collector->targets, &collector->counters));
	plan = collector->counters.plan;
	os_files_open(&collector->files, plan);
	collector->descriptors_per_thread = 0;
	collector->wraps = false;
	for (const struct plan_group *group = plan->groups;
	     group < plan->groups + plan->group_count; group++)
		collector->wraps |= group->os
					    ? group->os->wrap > 0
					    : strstr(group->family->name, "_free_running") != NULL;
	idle_cpus_use_plan(&collector->idle);
	mux_init(mux, plan);
	counters_start(&collector->counters, mux->slots);
	if (timing.first_ns > 0)
		length_ns = MIN(length_ns, MAX(timing.first_ns, mux->min_interval_ns));
	collector->planned_ns = collector->interval_start_ns = now_ns(collector);
	mux_begin_interval(mux, collector->planned_ns, length_ns);
	take_snapshot(collector, snapshot);
	collector->next = STEP_COUNT;
}

/* Returns false, and keeps the old description, if the machine cannot be described just now. */
static bool renew_machine(struct collector *collector)
{
	struct machine **machine = &collector->planner.machine;
	struct error err;
	struct machine *fresh = collector->kernel->ops->describe(collector->kernel, &err);

	if (!fresh)
		return false;
	for (size_t i = 0; i < (*machine)->target_count; i++)
		*APPEND(fresh->targets, fresh->target_count) = xstrdup((*machine)->targets[i]);
	for (size_t i = 0; i < (*machine)->nested_target_count; i++)
		*APPEND(fresh->nested_targets, fresh->nested_target_count) =
			xstrdup((*machine)->nested_targets[i]);
	machine_index_places(fresh);
	machine_unref(*machine);
	*machine = fresh;
	return true;
}

static bool plan_is_stale(struct collector *collector, int64_t at_ns)
{
	struct planner *planner = &collector->planner;
	struct kernel *kernel = collector->kernel;
	bool retry = planner->contention_count > 0 &&
		     at_ns - collector->planned_ns > CONTENTION_RETRY_NS;

	if (collector->targets.threads_given)
		return contention_update(planner, &collector->counters);
	/* CPUs that go and come back within an interval, as in a suspend, leave dead counters. */
	if (((kernel->ops->changed(kernel) || counters_have_died(&collector->counters)) &&
	     renew_machine(collector)) ||
	    retry) {
		unsigned int known_free = planner->contention_count ? 0 : planner->fixed_probed;

		contention_forget(planner);
		planner->fixed_probed = known_free;
		return true;
	}
	return contention_update(planner, &collector->counters);
}

/* Returns how many CPUs are online in the named CPU's core, or 0 if that CPU is offline. */
static size_t threads_in_core(const struct machine *machine, const char *name)
{
	const struct place *cpu = machine_place(machine, name);

	return cpu ? places_in(machine, cpu->parent, PLACE_CPU).count : 0;
}

/* Returns true if the change from `old` to `fresh` in mid-interval makes a group's counts wrong. */
static bool is_invalidated(const struct plan_group *group, const struct machine *old,
			   const struct machine *fresh)
{
	const struct place *place = &old->places[group->place];
	bool core = group->family && group->family == machine_family(old, "cpu");
	const struct stack *stack;

	/* SMT changes the core formulas, and a multiplexed count cannot follow the jump in load. */
	if (machine_has_smt(fresh) != machine_has_smt(old) && (core || plan_group_share(group) < 1))
		return true;
	/* If a CPU or its sibling came or went, the counts cover only parts of the interval. */
	if (core && !group->per_task)
		return threads_in_core(fresh, place->name) != threads_in_core(old, place->name);
	if (place->kind != PLACE_STACK)
		return false;
	/* If the bus turned out to belong to another IIO box, these counts are not the bus's. */
	stack = machine_stack(fresh, old->stacks[place->item].bus);
	return stack && stack->box != place->number;
}

/* On Linux 6.2 to 6.11, each enable reprograms the socket's whole uncore, and can take 2 ms. */
static void budget_switches(struct collector *collector)
{
	struct counting_cost *cost = &collector->counters.cost;

	if (cost->switches == 0)
		return;
	mux_set_switch_cost(&collector->mux, cost->switching_ns / cost->switches);
	/* Older measurements fade, so that one slow switch has no lasting effect. */
	if (cost->switches > 2 * collector->mux.round_switches) {
		cost->switching_ns /= 2;
		cost->switches /= 2;
	}
}

/* The next interval starts when this one was due to end, to avoid drift, unless we woke late. */
static void end_interval(struct collector *collector, struct snapshot *snapshot, int64_t at_ns)
{
	const struct plan *plan = collector->counters.plan;
	struct mux *mux = &collector->mux;
	int64_t interval_ns = collector->timing.interval_ns;
	int64_t end_ns = mux->start_ns + mux->length_ns;
	bool on_time = at_ns >= end_ns && at_ns - end_ns < MIN(interval_ns / 8, 5 * NS_PER_MS);
	bool must_plan = collector->next == STEP_CUT_AND_PLAN;

	collector->interval_start_ns = at_ns;
	budget_switches(collector);
	mux_begin_interval(mux, on_time ? end_ns : at_ns, interval_ns);
	take_snapshot(collector, snapshot);
	collector->next = STEP_COUNT;
	if (plan_is_stale(collector, at_ns) || must_plan) {
		collector->next = STEP_PLAN;
		collector->descriptors_per_thread = 0;
	}
	for (size_t i = 0; collector->planner.machine != plan->machine && i < plan->group_count;
	     i++)
		if (is_invalidated(&plan->groups[i], plan->machine, collector->planner.machine))
			snapshot->words[plan->groups[i].offset + READING_COUNT] = 0;
	if (targets_check(&collector->targets, snapshot))
		collector->next = STEP_PLAN;
}

bool collector_step(struct collector *collector, struct snapshot *snapshot)
{
	int64_t at_ns = now_ns(collector);

	if (collector_deadline_ns(collector) > at_ns)
		return false;
	if (collector->next == STEP_PLAN) {
		begin_plan(collector, snapshot);
	} else if (collector->next != STEP_COUNT || mux_advance(&collector->mux, at_ns)) {
		end_interval(collector, snapshot, at_ns);
	} else {
		if (at_ns >= collector->reread_ns)
			take_snapshot(collector, &collector->unused);
		counters_read_and_multiplex(&collector->counters, NULL, collector->mux.slots);
		return false;
	}
	return true;
}

uint64_t collector_interrupts(const struct collector *collector)
{
	return collector->counters.cost.interrupts;
}

size_t collector_descriptors(const struct collector *collector)
{
	const struct counters *counters = &collector->counters;
	size_t count = 0;

	for (size_t i = 0; counters->plan && i < counters->plan->group_count; i++)
		count += counters->groups[i].fds ? counters->plan->groups[i].count : 0;
	return count;
}

size_t collector_descriptors_per_thread(struct collector *collector)
{
	struct planner planner = collector->planner;
	struct plan *plan;

	if (collector->descriptors_per_thread == 0) {
		planner.threads = NULL; /* This plans one thread per target. */
		plan = planner_plan(&planner, collector->request);
		collector->descriptors_per_thread = plan->counter_count / collector->targets.count;
		plan_unref(plan);
	}
	return collector->descriptors_per_thread;
}
