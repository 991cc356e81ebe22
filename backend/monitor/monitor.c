#include "backend/monitor/monitor.h"

#include <stdlib.h>
#include <unistd.h>

#include "backend/kernel/target.h"

/* Of several names for the same target, only the first is not nested. */
static bool is_nested(const struct machine *machine, size_t inner)
{
	char *const *tasks = machine->tasks;

	for (size_t outer = 0; outer < machine->task_count; outer++)
		if (outer != inner && task_contains(tasks[outer], tasks[inner]) &&
		    (outer < inner || !task_contains(tasks[inner], tasks[outer])))
			return true;
	return false;
}

static struct machine *describe(struct kernel *kernel, const struct scope *scope,
				const char *const *tasks, struct error *err)
{
	struct machine *machine = kernel->ops->describe(kernel, err);
	int status = 0;

	if (!machine)
		return NULL;
	for (; status == 0 && tasks && *tasks; tasks++) {
		status = task_check(*tasks, err);
		if (status == 0 && machine->cpu_count > 0)
			status = task_check_controller(kernel, *tasks, machine->cpus->id, err);
		*APPEND(machine->tasks, machine->task_count) = xstrdup(*tasks);
	}
	for (size_t i = 0; status == 0 && i < machine->task_count; i++)
		if (is_nested(machine, i))
			*APPEND(machine->nested_tasks, machine->nested_task_count) =
				xstrdup(machine->tasks[i]);
	machine_index_places(machine);
	if (status == 0 && (!scope || scope_check(scope, machine, err) == 0))
		return machine;
	machine_unref(machine);
	return NULL;
}

struct monitor *monitor_open_feed(struct feed *feed, struct machine *machine)
{
	struct monitor *monitor = xcalloc(1, sizeof(*monitor));

	monitor->machine = machine_ref(machine);
	monitor->platform = platform_for(machine);
	monitor->catalog = catalog_new(monitor->platform, machine);
	monitor->model = model_new(monitor->catalog, monitor->platform, machine);
	monitor->findings = findings_new(monitor->catalog);
	monitor->feed = feed;
	return monitor;
}

struct monitor *monitor_open(struct kernel *kernel, const struct scope *scope,
			     const char *const *tasks, struct error *err)
{
	struct machine *machine = describe(kernel, scope, tasks, err);
	struct monitor *monitor;

	if (!machine) {
		kernel->ops->free(kernel);
		return NULL;
	}
	monitor = monitor_open_feed(NULL, machine);
	if (scope)
		monitor->scope = *scope;
	monitor->task_watches = xcalloc(machine->task_count, sizeof(int));
	for (size_t i = 0; i < machine->task_count; i++) {
		monitor->task_watches[i] = task_watch(machine->tasks[i]);
		if (!task_is_cgroup(machine->tasks[i]))
			monitor->scope.user_only = task_user_only(kernel);
	}
	monitor->feed = sampler_start(kernel, monitor->platform, machine, &monitor->scope, err);
	machine_unref(machine);
	if (monitor->feed)
		return monitor;
	monitor_close(monitor);
	return NULL;
}

void monitor_close(struct monitor *monitor)
{
	if (!monitor)
		return;
	if (monitor->feed)
		monitor->feed->ops->free(monitor->feed);
	for (size_t i = 0; monitor->task_watches && i < monitor->machine->task_count; i++)
		if (monitor->task_watches[i] >= 0)
			close(monitor->task_watches[i]);
	free(monitor->task_watches);
	snapshot_clear(&monitor->snapshot);
	want_clear(&monitor->want);
	findings_free(monitor->findings);
	model_free(monitor->model);
	library_free(monitor->library);
	catalog_free(monitor->catalog);
	platform_free(monitor->platform);
	machine_unref(monitor->machine);
	free(monitor);
}

/* The latest snapshot knows of a new machine one interval before the model does. */
static struct machine *latest_machine(const struct monitor *monitor)
{
	return monitor->snapshot.plan ? monitor->snapshot.plan->machine : monitor->machine;
}

static void send_request(struct monitor *monitor, const struct catalog *catalog)
{
	struct want want = { 0 };

	want_copy(&want, &monitor->want);
	for (size_t i = 0; i < want.count; i++)
		want.items[i].metric = catalog_at(catalog, want.items[i].metric->id);
	monitor->feed->ops->ask(
		monitor->feed,
		want_request(&want, catalog, monitor->platform, latest_machine(monitor)),
		monitor->pace);
	monitor->requested = catalog;
	want_clear(&want);
}

void monitor_want(struct monitor *monitor, const struct want *want, struct pace pace)
{
	want_copy(&monitor->want, want);
	monitor->pace = pace;
	if (!monitor->feed->recorded)
		model_expect(monitor->model, want);
	send_request(monitor, catalog_for(monitor->catalog, latest_machine(monitor)));
}

/* The formulas for a changed machine may need other events. */
static void follow_machine(struct monitor *monitor)
{
	const struct catalog *catalog = catalog_for(monitor->catalog, latest_machine(monitor));

	if (monitor->requested && catalog != monitor->requested)
		send_request(monitor, catalog);
}

int monitor_next(struct monitor *monitor, struct error *err)
{
	int taken = monitor->feed->ops->take(monitor->feed, &monitor->snapshot, err);

	if (taken <= 0)
		return taken < 0 ? taken : MONITOR_NOTHING;
	if (!model_feed(monitor->model, &monitor->snapshot)) {
		follow_machine(monitor);
		return MONITOR_NEW_PLAN;
	}
	findings_update(monitor->findings, monitor->model);
	return MONITOR_INTERVAL;
}

void monitor_tell_endings(struct monitor *monitor, struct problems *problems)
{
	for (size_t i = 0; monitor->task_watches && i < monitor->machine->task_count; i++) {
		if (!task_has_ended(monitor->task_watches[i]))
			continue;
		close(monitor->task_watches[i]);
		monitor->task_watches[i] = -1;
		problems_add(problems, "%s has ended; only children that it left still count",
			     monitor->machine->tasks[i]);
	}
}

const char *monitor_source(const struct monitor *monitor)
{
	if (monitor->machine->origin == ORIGIN_SIMULATED)
		return "demo";
	return monitor->feed->recorded ? "replay" : "live";
}
