#include "tests/support/proc_tree.h"

#include "backend/base/clock.h"
#include "backend/sim/sim.h"
#include "tests/support/test.h"

void tree_task(const struct tree *tree, struct fake_task task)
{
	char *stat = xasprintf(
		"%d (%s) S %d 1 1 0 -1 4194560 %d 70 0 9 %d %d 55 66 20 0 %d 0 %d 9000 %ld 18446744073709551615 1 1 0 0 0 0 0 0 0 0 0 0 17 %d 0 0 0 0 0",
		task.thread ? task.thread : task.pid, task.name, task.parent, task.faults,
		task.ticks - task.ticks / 4, task.ticks / 4, task.threads ? task.threads : 1,
		task.start, task.pages, task.cpu);

	if (task.thread) {
		tree_text(tree, stat, "/proc/%d/task/%d/stat", task.pid, task.thread);
	} else {
		tree_text(tree, stat, "/proc/%d/stat", task.pid);
		tree_text(tree, task.cgroup ? task.cgroup : "0::/", "/proc/%d/cgroup", task.pid);
	}
	free(stat);
}

struct scanning *scanning_new(const struct tree *tree, const char *spec, size_t descriptors)
{
	struct scanning *scanning = xcalloc(1, sizeof(*scanning));
	struct error err;
	struct kernel *kernel = sim_kernel_new(spec, &err);

	assert_non_null(kernel);
	sim_set_time(kernel, NS_PER_S);
	if (descriptors)
		sim_set_descriptor_limit(kernel, descriptors);
	scanning->kernel = kernel;
	scanning->machine = kernel->ops->describe(kernel, &err);
	machine_index_places(scanning->machine);
	scanning->platform = platform_for(scanning->machine);
	scanning->scanner = scanner_new(kernel, proc_files_below(tree->root), scanning->platform,
					scanning->machine, &scanning->scope);
	assert_non_null(scanning->scanner);
	return scanning;
}

void scanning_free(struct scanning *scanning)
{
	scanner_free(scanning->scanner);
	process_table_clear(&scanning->processes);
	machine_unref(scanning->machine);
	free(scanning);
}

void scanning_step(struct scanning *scanning)
{
	struct kernel *kernel = scanning->kernel;

	sim_start_truth(kernel);
	sim_set_time(kernel, kernel->ops->now_ns(kernel, CLOCK_MONOTONIC) + NS_PER_S);
	scanner_scan(scanning->scanner, &scanning->order, &scanning->processes);
}

const struct process_row *scanning_row(const struct scanning *scanning, const char *name)
{
	const struct process_table *processes = &scanning->processes;

	for (size_t i = 0; i < processes->count; i++)
		if (strcmp(process_table_text(processes, processes->rows[i].name), name) == 0)
			return &processes->rows[i];
	fail_msg("no row is named %s", name);
	return NULL;
}
