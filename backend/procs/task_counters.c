#include "backend/procs/task_counters.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "backend/kernel/target.h"
#include "backend/model/model.h"
#include "backend/sampler/collector.h"

struct task_counters {
	struct machine *machine;
	struct catalog *catalog;
	struct model *model;
	struct collector *collector;
	struct snapshot snapshot;
	const struct metric *metrics[PROCESS_FIELDS]; /* NULL if a thread cannot have that metric */
	size_t descriptor_budget;
	bool user_only;
	const struct platform *platform;
	bool load_sources;
};

static void request_metrics(struct task_counters *counters)
{
	struct metric_set metrics = { 0 };

	for (int i = FIRST_COUNTED_FIELD; i < PROCESS_FIELDS; i++)
		if (counters->metrics[i] &&
		    (counters->load_sources || (i != FIELD_REMOTE && i != FIELD_HITM)))
			metric_set_add(&metrics, counters->metrics[i], KIND(PLACE_TARGET));
	model_expect(counters->model, &metrics);
	/* Only a scan ends an interval, so the collector's own interval is endless. */
	collector_set_request(counters->collector,
			      metric_set_request(&metrics, counters->catalog, counters->platform,
						 counters->machine),
			      (struct timing){ .interval_ns = INT64_MAX / 2 });
	metric_set_clear(&metrics);
}

struct task_counters *task_counters_new(struct kernel *kernel, const struct platform *platform,
					struct machine *machine, const struct scope *scope)
{
	struct task_counters *counters = xcalloc(1, sizeof(*counters));
	struct scope own_scope = *scope;

	machine = counters->machine = machine_share(machine);
	for (int i = 0; i < COUNTED_ROWS; i++)
		*APPEND(machine->targets, machine->target_count) = xasprintf("row%d", i);
	machine_index_places(machine);
	counters->catalog = catalog_new(platform, machine);
	counters->model = model_new(counters->catalog, platform, machine);
	counters->descriptor_budget =
		MIN(SCAN_DESCRIPTORS, kernel->ops->descriptor_limit(kernel) / 4);
	counters->user_only = own_scope.user_only = target_user_only(kernel);
	for (int i = FIRST_COUNTED_FIELD; i < PROCESS_FIELDS; i++) {
		const struct metric *metric =
			catalog_metric(counters->catalog, process_field_metric(i));

		if (metric && !metric->unavailable && metric->kinds & KIND(PLACE_TARGET))
			counters->metrics[i] = metric;
	}
	counters->platform = platform;
	counters->collector = collector_new(kernel, platform, machine, &own_scope);
	request_metrics(counters);
	task_counters_assign(counters, (struct thread_list[COUNTED_ROWS]){ 0 });
	return counters;
}

void task_counters_free(struct task_counters *counters)
{
	collector_free(counters->collector);
	snapshot_clear(&counters->snapshot);
	model_free(counters->model);
	catalog_free(counters->catalog);
	machine_unref(counters->machine);
	free(counters);
}

void task_counters_want_load_sources(struct task_counters *counters, bool wanted)
{
	if (counters->load_sources == wanted)
		return;
	counters->load_sources = wanted;
	request_metrics(counters);
}

size_t task_counters_thread_limit(struct task_counters *counters)
{
	size_t per_thread = collector_descriptors_per_thread(counters->collector);

	return per_thread ? counters->descriptor_budget / per_thread : 0;
}

void task_counters_assign(struct task_counters *counters,
			  const struct thread_list threads[COUNTED_ROWS])
{
	collector_set_threads(counters->collector, threads);
	if (collector_step(counters->collector, &counters->snapshot))
		model_update(counters->model, &counters->snapshot);
	else if (collector_deadline_ns(counters->collector) == INT64_MAX)
		snapshot_clear(&counters->snapshot);
}

void task_counters_read(struct task_counters *counters)
{
	collector_cut(counters->collector);
	if (collector_step(counters->collector, &counters->snapshot))
		model_update(counters->model, &counters->snapshot);
}

struct value task_counters_value(struct task_counters *counters, int target,
				 enum process_field field)
{
	const struct machine *machine = counters->machine;

	if (!counters->metrics[field])
		return value_none(VALUE_UNAVAILABLE, CAUSE_UNDEFINED);
	return model_value(counters->model, counters->metrics[field],
			   machine_place(machine, machine->targets[target]));
}

void task_counters_describe(const struct task_counters *counters, struct process_table *table)
{
	const struct plan *plan = counters->snapshot.plan;

	table->descriptors = collector_descriptors(counters->collector);
	table->interrupts = collector_interrupts(counters->collector);
	table->descriptor_budget = counters->descriptor_budget;
	table->user_only = counters->user_only;
	table->lacking = 0;
	for (int i = FIRST_COUNTED_FIELD; i < PROCESS_FIELDS; i++)
		table->lacking |= counters->metrics[i] ? 0 : 1U << i;
	*table->open_error = '\0';
	for (size_t i = 0; plan && i < plan->event_count; i++)
		if (plan->events[i].open_error)
			snprintf(table->open_error, sizeof(table->open_error), "%s",
				 plan->events[i].open_error);
}
