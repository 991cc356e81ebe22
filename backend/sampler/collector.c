#include "backend/sampler/collector.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "backend/base/clock.h"
#include "backend/sampler/mux.h"
#include "backend/sampler/open_fallback.h"
#include "backend/sampler/os_files.h"
#include "backend/sampler/targets.h"

/* After this long, counters that someone else held are tried again. */
#define SHORTAGE_NS (600 * NS_PER_S)

/*
 * Counts that wrap are read this often, however long the interval. Skylake's free-running IIO
 * counters go round in 17 s, which the kernel does not notice, and powercap's energy in two
 * minutes.
 */
#define REREAD_NS (10 * NS_PER_S)

/*
 * A new request ends the interval in progress, unless that is shorter than this: two requests in
 * quick succession must not leave an interval whose figures are only noise.
 */
#define LEAST_INTERVAL_NS (20 * NS_PER_MS)

enum duty { DUTY_COUNT, DUTY_CUT, DUTY_CUT_AND_PLAN, DUTY_PLAN };

struct collector {
	struct kernel *kernel;
	struct scope scope;
	struct negotiator negotiator;
	struct targets following;
	struct request *request;
	struct timing timing;
	enum duty duty;
	int64_t planned_ns;
	int64_t interval_start_ns;
	struct counters counters;
	struct os_files files;
	struct mux turns;
	bool wraps;
	int64_t reread_ns; /* when that is next due */
	struct snapshot unused;
};

struct collector *collector_new(struct kernel *kernel, const struct platform *platform,
				struct machine *machine, const struct scope *scope)
{
	struct collector *collector = xcalloc(1, sizeof(*collector));

	collector->kernel = collector->counters.kernel = collector->files.kernel = kernel;
	if (scope)
		collector->scope = *scope;
	targets_open(&collector->following, machine);
	collector->negotiator.planner = (struct planner){
		.platform = platform,
		.machine = machine_ref(machine),
		.scope = &collector->scope,
		.threads = collector->following.threads,
	};
	return collector;
}

void collector_free(struct collector *collector)
{
	if (!collector)
		return;
	os_files_close(&collector->files);
	counters_close(&collector->counters);
	negotiator_forget(&collector->negotiator);
	targets_close(&collector->following);
	machine_unref(collector->negotiator.planner.machine);
	request_free(collector->request);
	snapshot_clear(&collector->unused);
	free(collector);
}

static int64_t now_ns(const struct collector *collector)
{
	return collector->kernel->ops->now_ns(collector->kernel, CLOCK_MONOTONIC);
}

static bool has_interval_to_end(const struct collector *collector)
{
	return collector->request && collector->duty != DUTY_PLAN &&
	       (collector->duty != DUTY_COUNT ||
		now_ns(collector) - collector->interval_start_ns >= LEAST_INTERVAL_NS);
}

void collector_set_request(struct collector *collector, struct request *request,
			   struct timing timing)
{
	if (!collector->request || !request_equal(request, collector->request) ||
	    timing.interval_ns != collector->timing.interval_ns)
		collector->duty = has_interval_to_end(collector) ? DUTY_CUT_AND_PLAN : DUTY_PLAN;
	request_free(collector->request);
	collector->request = request;
	collector->timing = timing;
}

void collector_cut(struct collector *collector)
{
	if (collector->duty == DUTY_COUNT)
		collector->duty = DUTY_CUT;
}

int64_t collector_deadline_ns(const struct collector *collector)
{
	if (!collector->request)
		return INT64_MAX;
	if (collector->duty != DUTY_COUNT)
		return 0;
	return MIN(mux_deadline_ns(&collector->turns), collector->reread_ns);
}

static void take_snapshot(struct collector *collector, struct snapshot *snapshot)
{
	snapshot_use_plan(snapshot, collector->counters.plan);
	snapshot->monotonic_ns = now_ns(collector);
	snapshot->realtime_ns = collector->kernel->ops->now_ns(collector->kernel, CLOCK_REALTIME);
	collector->reread_ns = collector->wraps ? snapshot->monotonic_ns + REREAD_NS : INT64_MAX;
	os_files_read(&collector->files, snapshot->words);
	counters_read_and_rotate(&collector->counters, snapshot->words, collector->turns.slices);
}

static bool has_counts_that_wrap(const struct plan *plan)
{
	for (const struct plan_group *group = plan->groups;
	     group < plan->groups + plan->group_count; group++)
		if (group->os ? group->os->wrap > 0
			      : strstr(group->family->name, "_free_running") != NULL)
			return true;
	return false;
}

static void begin_plan(struct collector *collector, struct snapshot *snapshot)
{
	struct timing timing = collector->timing;
	struct mux *turns = &collector->turns;
	int64_t length_ns = timing.interval_ns;

	os_files_close(&collector->files);
	do {
		targets_list(&collector->following);
		negotiate(&collector->negotiator, collector->request, &collector->counters);
	} while (targets_is_outgrown(&collector->following, &collector->counters));
	os_files_open(&collector->files, collector->counters.plan);
	collector->wraps = has_counts_that_wrap(collector->counters.plan);
	mux_init(turns, collector->counters.plan);
	counters_read_and_rotate(&collector->counters, NULL, turns->slices);
	if (timing.first_ns > 0)
		length_ns = MIN(length_ns, MAX(timing.first_ns, mux_least_interval_ns(turns)));
	collector->planned_ns = collector->interval_start_ns = now_ns(collector);
	mux_begin_interval(turns, collector->planned_ns, length_ns);
	take_snapshot(collector, snapshot);
	collector->duty = DUTY_COUNT;
}

/* If the machine cannot be described just now, the old description serves until it can. */
static bool renew_machine(struct collector *collector)
{
	struct machine **machine = &collector->negotiator.planner.machine;
	struct error err;
	struct machine *fresh = collector->kernel->ops->describe(collector->kernel, &err);

	if (!fresh)
		return false;
	for (size_t i = 0; i < (*machine)->target_count; i++)
		*APPEND(fresh->targets, fresh->target_count) = xstrdup((*machine)->targets[i]);
	for (size_t i = 0; i < (*machine)->nested_task_count; i++)
		*APPEND(fresh->nested_tasks, fresh->nested_task_count) =
			xstrdup((*machine)->nested_tasks[i]);
	machine_index_places(fresh);
	machine_unref(*machine);
	*machine = fresh;
	return true;
}

/* CPUs that go and come back within an interval, as in a suspend, leave only dead counters. */
static bool machine_changed(struct collector *collector)
{
	return collector->kernel->ops->changed(collector->kernel) ||
	       counters_have_died(&collector->counters);
}

static bool plan_is_stale(struct collector *collector, int64_t at_ns)
{
	struct negotiator *negotiator = &collector->negotiator;

	if ((machine_changed(collector) && renew_machine(collector)) ||
	    (negotiator->shortage_count > 0 && at_ns - collector->planned_ns > SHORTAGE_NS)) {
		negotiator_forget(negotiator);
		return true;
	}
	return negotiator_note_starved(negotiator, &collector->counters);
}

/* What was counted under a bus that has turned out not to be that box's must not be shown. */
static void void_refuted(struct snapshot *snapshot, const struct machine *fresh)
{
	const struct plan *plan = snapshot->plan;

	for (size_t i = 0; fresh != plan->machine && i < plan->group_count; i++) {
		const struct place *place = &plan->machine->places[plan->groups[i].place];
		const struct stack *now;

		if (place->kind != PLACE_STACK)
			continue;
		now = machine_stack(fresh, plan->machine->stacks[place->item].bus);
		if (now && now->box != place->number)
			snapshot->words[plan->groups[i].offset + READING_COUNT] = 0;
	}
}

/* How many CPUs are online in the core of the CPU of this name; 0 if that CPU is not. */
static size_t threads_in_core(const struct machine *machine, const char *name)
{
	const struct place *cpu = machine_place(machine, name);

	return cpu ? places_in(machine, cpu->parent, PLACE_CPU).count : 0;
}

/*
 * If a CPU or its sibling came or went during an interval, its counts cover different parts of the
 * interval and no formula fits them. A change of SMT changes the formulas for every CPU and task.
 */
static void void_changed_cores(struct snapshot *snapshot, const struct machine *fresh)
{
	const struct plan *plan = snapshot->plan;
	const struct machine *old = plan->machine;
	const struct pmu_family *core = fresh != old ? machine_family(old, "cpu") : NULL;

	for (size_t i = 0; core && i < plan->group_count; i++) {
		const struct plan_group *group = &plan->groups[i];
		const char *name = old->places[group->place].name;

		if (group->family == core &&
		    (machine_has_smt(fresh) != machine_has_smt(old) ||
		     (!group->per_task &&
		      threads_in_core(fresh, name) != threads_in_core(old, name))))
			snapshot->words[group->offset + READING_COUNT] = 0;
	}
}

/* Turning SMT on or off changes the load at a stroke, which a multiplexed count cannot follow. */
static void void_estimates(struct snapshot *snapshot, const struct machine *fresh)
{
	const struct plan *plan = snapshot->plan;

	if (machine_has_smt(fresh) == machine_has_smt(plan->machine))
		return;
	for (size_t i = 0; i < plan->group_count; i++)
		if (plan_group_share(&plan->groups[i]) < 1)
			snapshot->words[plan->groups[i].offset + READING_COUNT] = 0;
}

/* Intervals keep to a grid, so that they do not drift, unless this one ended far off it. */
static void end_interval(struct collector *collector, struct snapshot *snapshot, int64_t at_ns)
{
	struct mux *turns = &collector->turns;
	int64_t interval_ns = collector->timing.interval_ns;
	int64_t end_ns = turns->start_ns + turns->length_ns;
	bool on_time = at_ns >= end_ns && at_ns - end_ns < MIN(interval_ns / 8, 5 * NS_PER_MS);

	collector->interval_start_ns = at_ns;
	mux_begin_interval(turns, on_time ? end_ns : at_ns, interval_ns);
	take_snapshot(collector, snapshot);
	if (plan_is_stale(collector, at_ns) || collector->duty == DUTY_CUT_AND_PLAN)
		collector->duty = DUTY_PLAN;
	else
		collector->duty = DUTY_COUNT;
	void_changed_cores(snapshot, collector->negotiator.planner.machine);
	void_estimates(snapshot, collector->negotiator.planner.machine);
	void_refuted(snapshot, collector->negotiator.planner.machine);
	if (targets_vet(&collector->following, snapshot))
		collector->duty = DUTY_PLAN;
}

bool collector_step(struct collector *collector, struct snapshot *snapshot)
{
	int64_t at_ns = now_ns(collector);

	if (collector_deadline_ns(collector) > at_ns)
		return false;
	if (collector->duty == DUTY_PLAN) {
		begin_plan(collector, snapshot);
	} else if (collector->duty != DUTY_COUNT || mux_advance(&collector->turns, at_ns)) {
		end_interval(collector, snapshot, at_ns);
	} else {
		if (at_ns >= collector->reread_ns)
			take_snapshot(collector, &collector->unused);
		counters_read_and_rotate(&collector->counters, NULL, collector->turns.slices);
		return false;
	}
	return true;
}
