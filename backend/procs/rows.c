#include "backend/procs/rows.h"

#include <math.h>
#include <string.h>

#include "backend/procs/busiest.h"

uint64_t task_socket(const struct task *task, const struct machine *machine)
{
	const struct cpu *cpu = machine_cpu(machine, task->cpu);

	return cpu && cpu->socket >= 0 && cpu->socket < 64 ? UINT64_C(1) << cpu->socket : 0;
}

static struct value rate_value(double rate)
{
	return isnan(rate) ? value_none(VALUE_PENDING, CAUSE_NONE) : value_of(rate);
}

static struct process_row *add_row(struct rows *rows, struct row_origin origin, uint64_t id,
				   int depth)
{
	struct process_row *row = process_table_add(rows->processes, id, depth);

	if (rows->capacity < rows->processes->capacity) {
		rows->capacity = rows->processes->capacity;
		rows->origins = xreallocarray(rows->origins, rows->capacity, sizeof(origin));
	}
	rows->origins[rows->processes->count - 1] = origin;
	return row;
}

static void add_task(struct rows *rows, struct task *process, struct task *thread, int depth)
{
	const struct task *task = thread ? thread : process;
	struct process_row *row = add_row(
		rows, (struct row_origin){ .process = process, .thread = thread }, task->id, depth);

	row->pid = task->pid;
	row->process_id = process->pid;
	row->members = process->thread_count;
	row->cpu = task->cpu;
	row->sockets = task_socket(task, rows->machine);
	row->cpu_seconds = task_cpu_seconds(task);
	row->values[FIELD_CPU] = rate_value(task_load(task));
	row->values[FIELD_RESIDENT] = value_of(process->resident_bytes);
	row->values[FIELD_FAULTS] = rate_value(task->faults.rate);
	process_table_name(rows->processes, row, task->name, process->command, process->user,
			   process->cgroup->path, process->cgroup->container);
}

static bool is_within(const struct task *process, uint64_t id)
{
	const struct cgroup *cgroup = process->cgroup;

	while (id && cgroup && cgroup->id != id)
		cgroup = cgroup->parent;
	return cgroup || process->id == id;
}

static void add_subtree(struct rows *rows, struct task *first, int depth)
{
	const struct scan_filter *subject = &rows->processes->subject;

	for (struct task *process = first; process; process = process->next_sibling) {
		bool listed = is_within(process, subject->within);

		if (listed && subject->kind == SCAN_THREADS) {
			struct task_list threads = process_cache_threads(rows->cache, process);

			for (size_t i = 0; i < threads.count; i++)
				if (idset_is_empty(&subject->cpus) ||
				    idset_has(&subject->cpus, threads.items[i].cpu))
					add_task(rows, process, &threads.items[i], 0);
		} else if (listed) {
			add_task(rows, process, NULL, depth);
		}
		add_subtree(rows, process->first_child, depth + listed);
	}
}

/* Sums a cgroup's processes. If none is running, the row shows the sockets where they last ran. */
static void add_members(struct rows *rows, struct process_row *row, const struct cgroup *cgroup)
{
	uint64_t asleep_on = 0;

	for (struct task *task = cgroup->first_process; task; task = task->next_in_cgroup) {
		uint64_t socket = task_socket(task, rows->machine);

		row->members++;
		row->sockets |= task->ticks.rate > 0 ? socket : 0;
		asleep_on |= socket;
		value_add(&row->values[FIELD_CPU], rate_value(task_load(task)));
		value_add(&row->values[FIELD_RESIDENT], value_of(task->resident_bytes));
		value_add(&row->values[FIELD_FAULTS], rate_value(task->faults.rate));
	}
	if (!row->sockets)
		row->sockets = asleep_on;
}

static void add_cgroup(struct rows *rows, struct cgroup *cgroup)
{
	int depth = cgroup->parent ? rows->processes->rows[cgroup->parent->row].depth + 1 : 0;
	struct process_row *row =
		add_row(rows, (struct row_origin){ .cgroup = cgroup }, cgroup->id, depth);
	double load = cgroup->has_children ? NAN : cgroup_load(rows->cache, cgroup);
	const char *name = cgroup->path[1] ? strrchr(cgroup->path, '/') + 1 : cgroup->path;

	cgroup->row = rows->processes->count - 1;
	row->total = !cgroup->first_process;
	process_table_name(rows->processes, row,
			   cgroup->own_container ? cgroup->own_container : name, cgroup->path, "",
			   cgroup->path, cgroup->container);
	add_members(rows, row, cgroup);
	if (!isnan(load))
		row->values[FIELD_CPU] = value_of(load);
	for (const struct cgroup *above = cgroup->parent; above; above = above->parent) {
		struct process_row *total = &rows->processes->rows[above->row];

		if (!total->total)
			continue;
		total->members += row->members;
		total->sockets |= row->sockets;
		for (int i = 0; i < FIRST_COUNTED_FIELD; i++)
			value_add(&total->values[i], row->values[i]);
	}
}

static void begin_table(struct rows *rows, struct process_table *processes)
{
	struct process_cache *cache = rows->cache;

	rows->processes = processes;
	processes->count = processes->text.length = 0;
	processes->process_count = cache->processes.count;
	processes->thread_count = 0;
	for (size_t i = 0; i < cache->processes.count; i++)
		processes->thread_count += (size_t)cache->processes.items[i].thread_count;
}

static void add_cgroups(struct rows *rows)
{
	for (size_t i = 0; i < rows->cache->cgroup_count; i++)
		add_cgroup(rows, rows->cache->cgroups[i]);
}

void rows_make(struct rows *rows, struct process_table *processes)
{
	begin_table(rows, processes);
	if (processes->subject.kind == SCAN_CGROUPS)
		add_cgroups(rows);
	else
		add_subtree(rows, rows->cache->first_root, 0);
}

/* Most processes sleep through an interval, and making their rows would cost the most. */
void rows_make_busiest(struct rows *rows, struct process_table *processes)
{
	struct task_list *list = &rows->cache->processes;

	busiest_begin(processes, processes);
	begin_table(rows, processes);
	processes->monotonic_ns = rows->cache->now_ns;
	processes->pending = list->count > 0 && isnan(list->items[0].ticks.rate);
	for (size_t i = 0; i < list->count; i++)
		if (list->items[i].ticks.rate > 0)
			add_task(rows, &list->items[i], NULL, 0);
	add_cgroups(rows);
	busiest_trim(processes, BUSIEST_ROWS);
}
