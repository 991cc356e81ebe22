/* Opens and closes a monitor, and applies snapshots to its model. */
#include "backend/monitor/monitor.h"

#include <stdlib.h>
#include <unistd.h>

#include "backend/kernel/target.h"
#include "backend/procs/procs.h"

/* Returns true if another target contains this one. Of identical targets, the first is outermost.
 */
static bool is_nested(const struct machine *machine, size_t inner)
{
	char *const *targets = machine->targets;

	for (size_t outer = 0; outer < machine->target_count; outer++)
		if (outer != inner && target_contains(targets[outer], targets[inner]) &&
		    (outer < inner || !target_contains(targets[inner], targets[outer])))
			return true;
	return false;
}

static struct machine *describe(struct kernel *kernel, const struct scope *scope,
				const char *const *targets, struct error *err)
{
	struct machine *machine = kernel->ops->describe(kernel, err);
	int status = 0;

	if (!machine)
		return NULL;
	for (; status == 0 && targets && *targets; targets++) {
		status = target_check(*targets, err);
		if (status == 0 && machine->cpu_count > 0)
			status = target_check_countable(kernel, *targets, machine->cpus->id, err);
		*APPEND(machine->targets, machine->target_count) = xstrdup(*targets);
	}
	for (size_t i = 0; status == 0 && i < machine->target_count; i++)
		if (is_nested(machine, i))
			*APPEND(machine->nested_targets, machine->nested_target_count) =
				xstrdup(machine->targets[i]);
	machine_index_places(machine);
	if (status == 0 && (!scope || scope_check(scope, machine, err) == 0))
		return machine;
	machine_unref(machine);
	return NULL;
}

struct monitor *monitor_open_source(struct snapshot_source *source, struct machine *machine)
{
	struct monitor *monitor = xcalloc(1, sizeof(*monitor));

	monitor->machine = machine_ref(machine);
	monitor->platform = platform_for(machine);
	monitor->catalog = catalog_new(monitor->platform, machine);
	monitor->model = model_new(monitor->catalog, monitor->platform, machine);
	monitor->findings = findings_new(monitor->catalog);
	monitor->source = source;
	return monitor;
}

struct monitor *monitor_open(struct kernel *kernel, const struct scope *scope,
			     const char *const *targets, struct error *err)
{
	struct machine *machine = describe(kernel, scope, targets, err);
	struct monitor *monitor;

	if (!machine) {
		kernel->ops->free(kernel);
		return NULL;
	}
	monitor = monitor_open_source(NULL, machine);
	if (scope)
		monitor->scope = *scope;
	monitor->exit_fds = xcalloc(machine->target_count, sizeof(int));
	for (size_t i = 0; i < machine->target_count; i++) {
		monitor->exit_fds[i] = target_watch(machine->targets[i]);
		if (!target_is_cgroup(machine->targets[i]))
			monitor->scope.user_only = target_user_only(kernel);
	}
	monitor->source = sampler_start(kernel, monitor->platform, machine, &monitor->scope, err);
	machine_unref(machine);
	if (monitor->source)
		return monitor;
	monitor_close(monitor);
	return NULL;
}

struct monitor *monitor_open_host(struct host host, const struct ini *config,
				  const struct scope *scope, const char *const *targets,
				  struct error *err)
{
	struct kernel *kernel = host.new_kernel(&host, config, err);
	struct monitor *monitor = kernel ? monitor_open(kernel, scope, targets, err) : NULL;

	if (!monitor)
		return NULL;
	monitor->host = host;
	monitor->procs = procs_new(&host, monitor->platform, monitor->machine, &monitor->scope);
	return monitor;
}

void monitor_close(struct monitor *monitor)
{
	if (!monitor)
		return;
	procs_free(monitor->procs);
	if (monitor->source)
		monitor->source->ops->free(monitor->source);
	for (size_t i = 0; monitor->exit_fds && i < monitor->machine->target_count; i++)
		if (monitor->exit_fds[i] >= 0)
			close(monitor->exit_fds[i]);
	free(monitor->exit_fds);
	snapshot_clear(&monitor->snapshot);
	metric_set_clear(&monitor->metrics);
	findings_free(monitor->findings);
	model_free(monitor->model);
	external_events_free(monitor->external);
	catalog_free(monitor->catalog);
	machine_unref(monitor->machine);
	free(monitor);
}

/* A changed machine reaches the latest snapshot one interval before it reaches the model. */
static struct machine *latest_machine(const struct monitor *monitor)
{
	return monitor->snapshot.plan ? monitor->snapshot.plan->machine : monitor->machine;
}

static void send_request(struct monitor *monitor, const struct catalog *catalog)
{
	struct metric_set metrics = { 0 };

	metric_set_copy(&metrics, &monitor->metrics);
	for (size_t i = 0; i < metrics.count; i++)
		metrics.items[i].metric = catalog_at(catalog, metrics.items[i].metric->id);
	monitor->source->ops->set_request(
		monitor->source,
		metric_set_request(&metrics, catalog, monitor->platform, latest_machine(monitor)),
		monitor->timing);
	monitor->requested = catalog;
	metric_set_clear(&metrics);
}

static bool is_current(const struct monitor *monitor, const struct metric_set *metrics,
		       struct timing timing)
{
	if (!monitor->requested || metrics->count != monitor->metrics.count ||
	    timing.interval_ns != monitor->timing.interval_ns ||
	    timing.first_ns != monitor->timing.first_ns)
		return false;
	for (size_t i = 0; i < metrics->count; i++) {
		const struct metric_ref *a = &metrics->items[i], *b = &monitor->metrics.items[i];

		if (a->metric->id != b->metric->id || a->kinds != b->kinds ||
		    a->group != b->group || a->first != b->first)
			return false;
	}
	return true;
}

void monitor_set_metrics(struct monitor *monitor, const struct metric_set *metrics,
			 struct timing timing)
{
	if (is_current(monitor, metrics, timing))
		return;
	metric_set_copy(&monitor->metrics, metrics);
	monitor->timing = timing;
	if (!monitor->source->recorded)
		model_expect(monitor->model, metrics);
	send_request(monitor, catalog_for(monitor->catalog, latest_machine(monitor)));
}

int monitor_next(struct monitor *monitor, struct error *err)
{
	int taken = monitor->source->ops->take(monitor->source, &monitor->snapshot, err);

	monitor->ended = taken == SOURCE_END;
	if (taken <= 0)
		return taken < 0 ? taken : MONITOR_NOTHING;
	if (!monitor->first_ns)
		monitor->first_ns = monitor->snapshot.monotonic_ns;
	procs_tick(monitor->procs, &monitor->snapshot);
	if (!model_update(monitor->model, &monitor->snapshot)) {
		const struct catalog *catalog =
			catalog_for(monitor->catalog, latest_machine(monitor));

		/* If the machine has changed, its formulas may need different events. */
		if (monitor->requested && catalog != monitor->requested)
			send_request(monitor, catalog);
		return MONITOR_NEW_PLAN;
	}
	findings_update(monitor->findings, monitor->model);
	return MONITOR_INTERVAL;
}

const struct process_table *monitor_processes(const struct monitor *monitor)
{
	static const struct process_table none;

	if (monitor->procs)
		return procs_table(monitor->procs);
	return monitor->source && monitor->source->processes ? monitor->source->processes : &none;
}

void monitor_warn_of_exits(struct monitor *monitor, struct warnings *warnings)
{
	for (size_t i = 0; monitor->exit_fds && i < monitor->machine->target_count; i++) {
		if (!target_has_ended(monitor->exit_fds[i]))
			continue;
		close(monitor->exit_fds[i]);
		monitor->exit_fds[i] = -1;
		warnings_add(warnings,
			     "%s has ended; only its remaining children are still counted",
			     monitor->machine->targets[i]);
	}
}

const char *monitor_label(const struct monitor *monitor)
{
	if (monitor->machine->origin == ORIGIN_SIMULATED)
		return "demo";
	return monitor->source->recorded ? "replay" : "live";
}
