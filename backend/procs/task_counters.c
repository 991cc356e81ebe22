#include "backend/procs/task_counters.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "backend/base/clock.h"
#include "backend/kernel/target.h"
#include "backend/machine/json.h"
#include "backend/model/model.h"
#include "backend/sampler/open_fallback.h"

struct seats {
	struct machine *machine;
	struct scope scope;
	struct catalog *catalog;
	struct model *model;
	const struct metric *metrics[PROCESS_FIELDS]; /* NULL for those that a thread cannot have */
	struct request *request;
	size_t budget;	     /* of descriptors */
	size_t thread_limit; /* that it is enough for */
	struct thread_list threads[SEATS];
	bool stale; /* the plan is not the one for these threads */
	struct negotiator negotiator;
	struct counters counters;
	struct snapshot snapshot;
};

static struct machine *machine_with_seats(const struct machine *original)
{
	json_t *json = machine_to_json(original);
	struct machine *machine;
	struct error ignored;

	json_array_clear(json_object_get(json, "tasks"));
	machine = machine_from_json(json, &ignored);
	json_decref(json);
	if (!machine)
		return NULL;
	free(machine->targets);
	machine->targets = xcalloc(SEATS, sizeof(*machine->targets));
	for (; machine->target_count < SEATS; machine->target_count++)
		machine->targets[machine->target_count] =
			xasprintf("seat%zu", machine->target_count);
	machine_index_places(machine);
	return machine;
}

static void choose_metrics(struct seats *seats, const struct platform *platform)
{
	struct metric_set metrics = { 0 };

	for (int i = FIRST_COUNTED_FIELD; i < PROCESS_FIELDS; i++) {
		const struct metric *metric =
			catalog_metric(seats->catalog, process_field_metric(i));

		if (metric && !metric->unavailable && metric->kinds & KIND(PLACE_TARGET))
			seats->metrics[i] =
				metric_set_add(&metrics, metric, KIND(PLACE_TARGET))->metric;
	}
	model_expect(seats->model, &metrics);
	seats->request = metric_set_request(&metrics, seats->catalog, platform, seats->machine);
	metric_set_clear(&metrics);
}

/*
 * A plan for one thread, which is never opened, says what each costs. That rises where others hold
 * counters, as smaller groups repeat events.
 */
static void find_thread_limit(struct seats *seats)
{
	struct thread_list threads[SEATS] = { { .ids = &(int){ 1 }, .count = 1 } };
	struct planner planner = seats->negotiator.planner;
	struct plan *plan;

	planner.threads = threads;
	planner.shortages = seats->negotiator.shortages;
	planner.shortage_count = seats->negotiator.shortage_count;
	plan = planner_plan(&planner, seats->request);
	seats->thread_limit = plan->counter_count ? seats->budget / plan->counter_count : 0;
	plan_unref(plan);
}

struct seats *seats_new(struct kernel *kernel, const struct platform *platform,
			const struct machine *machine, const struct scope *scope)
{
	struct machine *copy = machine_with_seats(machine);
	struct seats *seats;

	if (!copy)
		return NULL;
	seats = xcalloc(1, sizeof(*seats));
	seats->machine = copy;
	seats->scope = *scope;
	seats->scope.user_only = target_user_only(kernel);
	seats->catalog = catalog_new(platform, copy);
	seats->model = model_new(seats->catalog, platform, copy);
	seats->counters.kernel = kernel;
	seats->negotiator.planner = (struct planner){ .platform = platform,
						      .machine = copy,
						      .scope = &seats->scope,
						      .beside_ipc = true,
						      .threads = seats->threads };
	choose_metrics(seats, platform);
	seats->budget = MIN(SCAN_DESCRIPTORS, kernel->ops->descriptor_limit(kernel) / 4);
	find_thread_limit(seats);
	return seats;
}

void seats_free(struct seats *seats)
{
	if (!seats)
		return;
	seats_assign(seats, NULL);
	snapshot_clear(&seats->snapshot);
	request_free(seats->request);
	model_free(seats->model);
	catalog_free(seats->catalog);
	machine_unref(seats->machine);
	free(seats);
}

size_t seats_thread_limit(const struct seats *seats)
{
	return seats->thread_limit;
}

/* The kernel rotates a thread's groups, so all of them always have their turn. */
static void sweep(struct seats *seats, uint64_t *words)
{
	static const uint8_t slices[MUX_SLOT_LIMIT + 1];

	counters_read_and_rotate(&seats->counters, words, slices);
}

void seats_read(struct seats *seats)
{
	struct kernel *kernel = seats->counters.kernel;

	if (!seats->counters.plan)
		return;
	snapshot_use_plan(&seats->snapshot, seats->counters.plan);
	seats->snapshot.monotonic_ns = kernel->ops->now_ns(kernel, CLOCK_MONOTONIC);
	sweep(seats, seats->snapshot.words);
	model_update(seats->model, &seats->snapshot);
	if (!negotiator_note_starved(&seats->negotiator, &seats->counters))
		return;
	seats->stale = true;
	find_thread_limit(seats);
}

/* True if that is a change. */
static bool copy_list(struct thread_list *to, struct thread_list from)
{
	size_t size = from.count * sizeof(*from.ids);

	if (to->count == from.count && (size == 0 || memcmp(to->ids, from.ids, size) == 0))
		return false;
	free(to->ids);
	*to = (struct thread_list){ .ids = size ? xmemdup(from.ids, size) : NULL,
				    .count = from.count };
	return true;
}

static size_t descriptors_open(const struct counters *counters)
{
	size_t count = 0;

	for (size_t i = 0; counters->plan && i < counters->plan->group_count; i++)
		count += counters->groups[i].fds ? counters->plan->groups[i].count : 0;
	return count;
}

void seats_assign(struct seats *seats, const struct thread_list *threads)
{
	size_t total = 0;

	for (int i = 0; i < SEATS; i++) {
		seats->stale |= copy_list(&seats->threads[i],
					  threads ? threads[i] : (struct thread_list){ 0 });
		total += seats->threads[i].count;
	}
	if (!seats->stale)
		return;
	seats->stale = false;
	if (total == 0) {
		counters_close(&seats->counters);
		negotiator_forget(&seats->negotiator);
	} else {
		negotiate(&seats->negotiator, seats->request, &seats->counters);
		sweep(seats, NULL);
		seats_read(seats);
	}
	find_thread_limit(seats);
}

struct value seats_value(struct seats *seats, int seat, enum process_field figure)
{
	char name[16];

	if (!seats->metrics[figure])
		return value_none(VALUE_UNAVAILABLE, CAUSE_UNDEFINED);
	snprintf(name, sizeof(name), "seat%d", seat);
	return model_value(seats->model, seats->metrics[figure],
			   machine_place(seats->machine, name));
}

void seats_describe(const struct seats *seats, struct process_table *processes)
{
	const struct plan *plan = seats->counters.plan;

	processes->descriptors = descriptors_open(&seats->counters);
	processes->descriptor_budget = seats->budget;
	processes->user_only = seats->scope.user_only;
	processes->lacking = 0;
	for (int i = FIRST_COUNTED_FIELD; i < PROCESS_FIELDS; i++)
		processes->lacking |= seats->metrics[i] ? 0 : 1U << i;
	*processes->open_error = '\0';
	for (size_t i = 0; plan && i < plan->event_count; i++)
		if (plan->events[i].open_error)
			snprintf(processes->open_error, sizeof(processes->open_error), "%s",
				 plan->events[i].open_error);
}
