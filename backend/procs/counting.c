#include "backend/procs/counting.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A sleeping thread keeps its counters for this many scans. */
enum { IDLE_SCANS = 10 };

/* If the counted threads have less than this share of a row's CPU time, it gets no values. */
#define MIN_COVERAGE 0.1

/* The kernel's CPU times for a process and for its threads differ by about this much of a CPU. */
#define SLACK 0.03

/*
 * The kernel reprograms a thread's counters at each context switch, which for the full set takes
 * about 45 register accesses, or 4 us. This many switches per second would cost 1% of a CPU.
 */
#define SWITCH_RATE_LIMIT 2500.0

/* A thread that could get counters. */
struct candidate {
	struct task *thread;
	double priority;
	int target;
	int rank; /* 0 for the busiest thread of its row */
};

/* The CPU load of a row's threads. */
struct row_load {
	double all;
	double counted;
	bool any_counted;
	uint64_t sockets;
};

static bool is_among(uint64_t id, const uint64_t *ids, size_t count)
{
	while (count > 0 && ids[count - 1] != id)
		count--;
	return count > 0;
}

static double load_of(const struct process_row *row)
{
	return value_ok(row->values[FIELD_CPU]) ? row->values[FIELD_CPU].number : 0;
}

/* Chooses the visible rows and the busiest ones for counting. Returns how many there are. */
static size_t choose_rows(const struct process_table *processes, const struct scan_request *request,
			  size_t chosen[COUNTED_ROWS])
{
	size_t busiest[SCAN_BUSIEST];
	size_t busy = 0;
	size_t count = 0;

	for (size_t i = 0; i < processes->count; i++) {
		const struct process_row *row = &processes->rows[i];
		size_t at = busy;

		if (row->total)
			continue;
		if (is_among(row->id, request->visible, request->visible_count))
			chosen[count++] = i;
		if (load_of(row) <= 0)
			continue;
		/* This insertion sort keeps only the SCAN_BUSIEST highest loads. */
		for (; at > 0 && load_of(&processes->rows[busiest[at - 1]]) < load_of(row); at--)
			if (at < SCAN_BUSIEST)
				busiest[at] = busiest[at - 1];
		if (at < SCAN_BUSIEST)
			busiest[at] = i;
		busy += busy < SCAN_BUSIEST;
	}
	for (size_t i = 0; i < busy; i++)
		if (!is_among(processes->rows[busiest[i]].id, request->visible,
			      request->visible_count))
			chosen[count++] = busiest[i];
	return count;
}

static int target_of(const struct counting *counting, uint64_t id)
{
	int target = COUNTED_ROWS - 1;

	while (target >= 0 && counting->row_ids[target] != id)
		target--;
	return target;
}

/* Gives each chosen row a target. A row that had one keeps it, and is marked in `stayed`. */
static void assign_targets(struct counting *counting, const struct process_table *processes,
			   const struct scan_request *request, bool stayed[COUNTED_ROWS])
{
	size_t chosen[COUNTED_ROWS];
	size_t count = choose_rows(processes, request, chosen);

	for (size_t i = 0; i < count; i++) {
		int target = target_of(counting, processes->rows[chosen[i]].id);

		if (target >= 0)
			stayed[target] = true;
	}
	for (int target = 0; target < COUNTED_ROWS; target++)
		counting->row_ids[target] = stayed[target] ? counting->row_ids[target] : 0;
	for (size_t i = 0; i < count; i++) {
		uint64_t id = processes->rows[chosen[i]].id;
		int target = target_of(counting, target_of(counting, id) < 0 ? 0 : id);

		counting->row_ids[target] = id;
		counting->rows[target] = chosen[i];
	}
}

/* A new thread has no rate yet, and counts as awake if its process is. */
static bool is_awake(const struct task *thread, const struct task *process, uint64_t scan)
{
	if (isnan(thread->ticks.rate))
		return thread->ticks.count > 0 && process->ticks.rate > 0;
	return thread->ran_at > 0 && thread->ran_at + IDLE_SCANS >= scan;
}

/* Reading a thread's counters interrupts its CPU, so threads on isolated CPUs are skipped. */
static void add_candidate(struct counting *counting, const struct rows *rows, int target,
			  struct task *process, struct task *thread, struct row_load *load_sum)
{
	const struct cpu *cpu = machine_cpu(rows->machine, thread->cpu);
	bool counted = thread->counted_at > 0 && thread->counted_at == counting->assigned_at;
	double load = fmax(task_load(thread), 0);
	/* Threads that have counters get a bonus, so that similar loads do not keep swapping. */
	struct candidate candidate = { thread, counted ? 1.5 * load + SLACK : load, target, 0 };

	load_sum->all += load;
	load_sum->counted += counted ? load : 0;
	load_sum->any_counted |= counted;
	load_sum->sockets |= load > 0 ? task_socket(thread, rows->machine) : 0;
	if (!is_awake(thread, process, rows->cache->scan))
		return;
	/* A reused pid sits out one interval, which closes the counters of its previous owner. */
	if (!thread->reused && (!cpu || scope_has_cpu(counting->scope, cpu)))
		text_add_bytes(&counting->candidates, &candidate, sizeof(candidate));
}

static struct row_load add_candidates(struct counting *counting, const struct rows *rows,
				      int target)
{
	struct row_origin origin = rows->origins[counting->rows[target]];
	struct task *process = origin.cgroup ? origin.cgroup->first_process : origin.process;
	struct row_load load_sum = { 0 };

	for (; process; process = origin.cgroup ? process->next_in_cgroup : NULL) {
		struct task_list threads = { .items = origin.thread, .count = 1 };

		if (!is_awake(process, process, rows->cache->scan))
			continue;
		if (!origin.thread)
			threads = process_cache_threads(rows->cache, process);
		for (size_t i = 0; i < threads.count; i++)
			add_candidate(counting, rows, target, process, &threads.items[i],
				      &load_sum);
	}
	return load_sum;
}

/* Returns the counted share of a row's CPU time. The row's load includes short-lived threads. */
static double coverage_of(const struct process_row *row, const struct row_load *load_sum)
{
	double all = load_of(row) > 1.1 * load_sum->all + SLACK ? load_of(row) : load_sum->all;

	return !load_sum->any_counted ? 0 : all > 0 ? load_sum->counted / all : 1;
}

static void change_state(struct process_row *row, enum value_state from, enum value_state to)
{
	int end = row->ipc_only ? FIELD_IPC + 1 : PROCESS_FIELDS;

	for (int i = FIRST_COUNTED_FIELD; i < end; i++)
		if (row->values[i].state == from)
			row->values[i].state = to;
}

/*
 * Turns off the row's values beyond IPC if they were not counted, and decides whether they will be.
 * A row gets them back at half the limit, so that it does not keep reopening its counters.
 */
static void limit_to_ipc(struct process_row *row, bool *ipc_only)
{
	struct value switches = row->values[FIELD_SWITCHES];

	row->ipc_only = *ipc_only;
	for (int i = FIELD_IPC + 1; row->ipc_only && i < PROCESS_FIELDS; i++)
		if (row->values[i].cause != CAUSE_UNDEFINED)
			row->values[i] = value_none(VALUE_OFF, CAUSE_NONE);
	if (value_ok(switches))
		*ipc_only = switches.number / fmax(load_of(row), 1) >
			    (*ipc_only ? SWITCH_RATE_LIMIT / 2 : SWITCH_RATE_LIMIT);
}

/* Every rank is 0 until the first sort has put each row's threads in order. */
static int by_rank(const void *first, const void *second)
{
	const struct candidate *a = first;
	const struct candidate *b = second;

	if (a->rank != b->rank)
		return a->rank - b->rank;
	if (a->target != b->target)
		return a->target - b->target;
	if (a->priority != b->priority)
		return a->priority < b->priority ? 1 : -1;
	return a->thread->pid - b->thread->pid;
}

static int by_pid(const void *first, const void *second)
{
	return ((const struct candidate *)first)->thread->pid -
	       ((const struct candidate *)second)->thread->pid;
}

/* Gives counters to at most `limit` of the candidates. */
static void assign(struct counting *counting, struct process_table *processes, size_t limit)
{
	struct candidate *candidates = (struct candidate *)counting->candidates.bytes;
	size_t count = counting->candidates.length / sizeof(*candidates);
	struct thread_list lists[COUNTED_ROWS];

	/* Every row's busiest thread goes before any row's second, so no row takes the budget. */
	if (count > limit) {
		qsort(candidates, count, sizeof(*candidates), by_rank);
		for (size_t i = 1; i < count; i++)
			if (candidates[i].target == candidates[i - 1].target)
				candidates[i].rank = candidates[i - 1].rank + 1;
		qsort(candidates, count, sizeof(*candidates), by_rank);
		count = limit;
	}
	if (count > 0)
		qsort(candidates, count, sizeof(*candidates), by_pid);
	counting->assigned_at++;
	for (const struct candidate *one = candidates; count > 0; count--, one++) {
		one->thread->counted_at = counting->assigned_at;
		text_add_bytes(&counting->ids[one->target], &one->thread->pid, sizeof(int));
		change_state(&processes->rows[counting->rows[one->target]], VALUE_OFF,
			     VALUE_PENDING);
	}
	for (int target = 0; target < COUNTED_ROWS; target++) {
		struct text *ids = &counting->ids[target];

		lists[target] =
			(struct thread_list){ .ids = (int *)ids->bytes,
					      .count = ids->length / sizeof(int),
					      .always_on_only = counting->ipc_only[target] };
		ids->length = 0;
	}
	task_counters_assign(counting->counters, lists);
}

void counting_update(struct counting *counting, const struct rows *rows,
		     const struct scan_request *request, bool measured)
{
	bool stayed[COUNTED_ROWS] = { 0 };

	counting->candidates.length = 0;
	assign_targets(counting, rows->processes, request, stayed);
	for (int target = 0; target < COUNTED_ROWS; target++) {
		struct process_row *row;
		struct row_load load_sum;
		double coverage;

		if (!counting->row_ids[target])
			continue;
		row = &rows->processes->rows[counting->rows[target]];
		load_sum = add_candidates(counting, rows, target);
		row->sockets = load_sum.sockets ? load_sum.sockets : row->sockets;
		coverage = measured && stayed[target] ? coverage_of(row, &load_sum) : 0;
		if (coverage < MIN_COVERAGE && !value_ok(row->values[FIELD_CPU]))
			change_state(row, VALUE_OFF, VALUE_PENDING);
		for (int i = FIRST_COUNTED_FIELD; coverage >= MIN_COVERAGE && i < PROCESS_FIELDS;
		     i++) {
			struct value *value = &row->values[i];

			*value = task_counters_value(counting->counters, target, i);
			value->coverage *= (float)coverage;
			/* Rates are scaled up to the whole row. Ratios stay as they are. */
			if (i == FIELD_SWITCHES || i == FIELD_MIGRATIONS || i == FIELD_READS ||
			    i == FIELD_HITM)
				value->number /= coverage;
		}
		counting->ipc_only[target] &= stayed[target];
		limit_to_ipc(row, &counting->ipc_only[target]);
	}
	task_counters_want_load_sources(counting->counters, request->load_sources);
	assign(counting, rows->processes,
	       request->no_counters ? 0 : task_counters_thread_limit(counting->counters));
	for (size_t i = 0; i < rows->processes->count; i++) {
		struct process_row *row = &rows->processes->rows[i];

		if (value_ok(row->values[FIELD_CPU]) && load_of(row) == 0)
			change_state(row, VALUE_OFF, VALUE_IDLE);
	}
}

void counting_stop(struct counting *counting)
{
	memset(counting->row_ids, 0, sizeof(counting->row_ids));
	counting->assigned_at++;
	task_counters_assign(counting->counters, (struct thread_list[COUNTED_ROWS]){ 0 });
}

void counting_clear(struct counting *counting)
{
	for (int target = 0; target < COUNTED_ROWS; target++)
		text_clear(&counting->ids[target]);
	text_clear(&counting->candidates);
}
