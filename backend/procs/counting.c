#include "backend/procs/counting.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A thread keeps its counters through so many scans of sleep. */
enum { IDLE_SCANS = 10 };

#define NO_ROW SIZE_MAX

/* With less of a row's CPU time counted, its figures would be guesses. */
#define LEAST_COVERAGE 0.1

/* The kernel's accounts of a process and of its threads differ by about this much of a CPU. */
#define SLACK 0.03

/* A thread that could have counters. */
struct candidate {
	struct task *thread;
	double merit;
	int seat;
	int rank; /* among its row's */
};

/* The CPU time of a row's threads. */
struct tally {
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
	return value_ok(row->figures[FIELD_CPU]) ? row->figures[FIELD_CPU].number : 0;
}

/* Keeps `busiest` in order, and gives its new length. */
static size_t rank_row(const struct process_table *processes, size_t row, size_t *busiest,
		       size_t count)
{
	size_t at = count;

	for (;
	     at > 0 && load_of(&processes->rows[busiest[at - 1]]) < load_of(&processes->rows[row]);
	     at--)
		if (at < SCAN_BUSIEST)
			busiest[at] = busiest[at - 1];
	if (at < SCAN_BUSIEST)
		busiest[at] = row;
	return count + (count < SCAN_BUSIEST);
}

static size_t choose_rows(const struct process_table *processes, const struct scan_request *order,
			  size_t chosen[SEATS])
{
	size_t busiest[SCAN_BUSIEST];
	size_t busy = 0;
	size_t count = 0;

	for (size_t i = 0; i < processes->count; i++) {
		const struct process_row *row = &processes->rows[i];

		if (row->total)
			continue;
		if (is_among(row->id, order->visible, order->visible_count))
			chosen[count++] = i;
		if (load_of(row) > 0)
			busy = rank_row(processes, i, busiest, busy);
	}
	for (size_t i = 0; i < busy; i++)
		if (!is_among(processes->rows[busiest[i]].id, order->visible, order->visible_count))
			chosen[count++] = busiest[i];
	return count;
}

static int seat_of(const struct counting *counting, uint64_t id)
{
	int seat = SEATS - 1;

	while (seat >= 0 && counting->seated[seat] != id)
		seat--;
	return seat;
}

/* A row that stays keeps its seat. Marks those in `stayed`. */
static void seat_rows(struct counting *counting, const struct process_table *processes,
		      const struct scan_request *order, bool stayed[SEATS])
{
	size_t chosen[SEATS];
	size_t count = choose_rows(processes, order, chosen);

	for (size_t i = 0; i < count; i++) {
		int seat = seat_of(counting, processes->rows[chosen[i]].id);

		if (seat >= 0)
			stayed[seat] = true;
	}
	for (int seat = 0; seat < SEATS; seat++) {
		counting->seated[seat] = stayed[seat] ? counting->seated[seat] : 0;
		counting->rows[seat] = NO_ROW;
	}
	for (size_t i = 0; i < count; i++) {
		uint64_t id = processes->rows[chosen[i]].id;
		int seat = seat_of(counting, seat_of(counting, id) < 0 ? 0 : id);

		counting->seated[seat] = id;
		counting->rows[seat] = chosen[i];
	}
}

/* One whose rate is not known yet may be as busy as its process. */
static bool is_awake(const struct task *thread, const struct task *process, uint64_t scan)
{
	if (isnan(thread->ticks.rate))
		return thread->ticks.count > 0 && process->ticks.rate > 0;
	return thread->ran_at > 0 && thread->ran_at + IDLE_SCANS >= scan;
}

/* Reading a thread's counters interrupts its CPU, so one on a quiet CPU is left alone. */
static void consider(struct counting *counting, const struct rows *rows, int seat,
		     struct origin origin, struct tally *tally)
{
	struct task *thread = origin.thread;
	const struct cpu *cpu = machine_cpu(rows->machine, thread->cpu);
	bool counted = thread->counted_at > 0 && thread->counted_at == counting->assigned_at;
	double load = fmax(task_load(thread), 0);
	/* Those that have counters keep them against others that are about as busy. */
	struct candidate candidate = { thread, counted ? 1.5 * load + SLACK : load, seat, 0 };

	tally->all += load;
	tally->counted += counted ? load : 0;
	tally->any_counted |= counted;
	tally->sockets |= load > 0 ? task_socket(thread, rows->machine) : 0;
	if (!is_awake(thread, origin.process, rows->cache->scan))
		return;
	/* Missing an interval closes whatever counters the pid's last owner had. */
	if (!thread->reused && (!cpu || scope_has_cpu(counting->scope, cpu)))
		text_add_bytes(&counting->candidates, &candidate, sizeof(candidate));
}

static struct tally consider_row(struct counting *counting, const struct rows *rows, int seat)
{
	struct origin origin = rows->origins[counting->rows[seat]];
	struct task *process = origin.cgroup ? origin.cgroup->first_process : origin.process;
	struct tally tally = { 0 };

	for (; process; process = origin.cgroup ? process->next_in_cgroup : NULL) {
		struct task_list threads = { .items = origin.thread, .count = 1 };

		if (!is_awake(process, process, rows->cache->scan))
			continue;
		if (!origin.thread)
			threads = process_cache_threads(rows->cache, process);
		for (size_t i = 0; i < threads.count; i++)
			consider(counting, rows, seat,
				 (struct origin){ .process = process, .thread = &threads.items[i] },
				 &tally);
	}
	return tally;
}

/* Threads that came and went between two scans show only in the row's own CPU time. */
static double coverage_of(const struct process_row *row, const struct tally *tally)
{
	double all = load_of(row) > 1.1 * tally->all + SLACK ? load_of(row) : tally->all;

	return !tally->any_counted ? 0 : all > 0 ? tally->counted / all : 1;
}

static bool is_rate(enum process_field figure)
{
	return figure == FIELD_SWITCHES || figure == FIELD_MIGRATIONS || figure == FIELD_READS;
}

static void fill_row(struct counting *counting, struct process_row *row, int seat, double coverage)
{
	for (int i = FIRST_COUNTED_FIELD; i < PROCESS_FIELDS; i++) {
		struct value *value = &row->figures[i];

		*value = seats_value(counting->seats, seat, i);
		value->number /= is_rate(i) ? coverage : 1;
		value->coverage *= (float)coverage;
	}
}

static void change_state(struct process_row *row, enum value_state from, enum value_state to)
{
	for (int i = FIRST_COUNTED_FIELD; i < PROCESS_FIELDS; i++)
		if (row->figures[i].state == from)
			row->figures[i].state = to;
}

static int by_seat_and_merit(const void *first, const void *second)
{
	const struct candidate *a = first;
	const struct candidate *b = second;

	if (a->seat != b->seat)
		return a->seat - b->seat;
	return a->merit == b->merit  ? a->thread->pid - b->thread->pid
	       : a->merit < b->merit ? 1
				     : -1;
}

static int by_rank(const void *first, const void *second)
{
	int order =
		((const struct candidate *)first)->rank - ((const struct candidate *)second)->rank;

	return order ? order : by_seat_and_merit(first, second);
}

static int by_pid(const void *first, const void *second)
{
	return ((const struct candidate *)first)->thread->pid -
	       ((const struct candidate *)second)->thread->pid;
}

/* Each row's busiest thread comes before any row's second, so that none takes the whole budget. */
static size_t pick(struct candidate *candidates, size_t count, size_t limit)
{
	if (count > limit) {
		qsort(candidates, count, sizeof(*candidates), by_seat_and_merit);
		for (size_t i = 1; i < count; i++)
			if (candidates[i].seat == candidates[i - 1].seat)
				candidates[i].rank = candidates[i - 1].rank + 1;
		qsort(candidates, count, sizeof(*candidates), by_rank);
		count = limit;
	}
	if (count > 0)
		qsort(candidates, count, sizeof(*candidates), by_pid);
	return count;
}

static void assign(struct counting *counting, struct process_table *processes, size_t limit)
{
	struct candidate *candidates = (struct candidate *)counting->candidates.bytes;
	size_t count = pick(candidates, counting->candidates.length / sizeof(*candidates), limit);
	struct thread_list lists[SEATS];

	counting->assigned_at++;
	for (const struct candidate *one = candidates; count > 0; count--, one++) {
		one->thread->counted_at = counting->assigned_at;
		text_add_bytes(&counting->ids[one->seat], &one->thread->pid, sizeof(int));
		change_state(&processes->rows[counting->rows[one->seat]], VALUE_OFF, VALUE_PENDING);
	}
	for (int seat = 0; seat < SEATS; seat++) {
		struct text *ids = &counting->ids[seat];

		lists[seat] = (struct thread_list){ .ids = (int *)ids->bytes,
						    .count = ids->length / sizeof(int) };
		ids->length = 0;
	}
	seats_assign(counting->seats, lists);
}

static void mark_sleepers(struct process_table *processes)
{
	for (size_t i = 0; i < processes->count; i++) {
		struct process_row *row = &processes->rows[i];

		if (value_ok(row->figures[FIELD_CPU]) && load_of(row) == 0)
			change_state(row, VALUE_OFF, VALUE_IDLE);
	}
}

void counting_update(struct counting *counting, const struct rows *rows,
		     const struct scan_request *order, bool measured)
{
	bool stayed[SEATS] = { 0 };

	counting->candidates.length = 0;
	seat_rows(counting, rows->processes, order, stayed);
	for (int seat = 0; seat < SEATS; seat++) {
		struct process_row *row;
		struct tally tally;

		if (!counting->seated[seat])
			continue;
		row = &rows->processes->rows[counting->rows[seat]];
		tally = consider_row(counting, rows, seat);
		row->sockets = tally.sockets ? tally.sockets : row->sockets;
		if (measured && stayed[seat] && coverage_of(row, &tally) >= LEAST_COVERAGE)
			fill_row(counting, row, seat, coverage_of(row, &tally));
		else if (!value_ok(row->figures[FIELD_CPU]))
			change_state(row, VALUE_OFF, VALUE_PENDING);
	}
	assign(counting, rows->processes,
	       order->no_counters ? 0 : seats_thread_limit(counting->seats));
	mark_sleepers(rows->processes);
}

void counting_stop(struct counting *counting)
{
	memset(counting->seated, 0, sizeof(counting->seated));
	counting->assigned_at++;
	seats_assign(counting->seats, NULL);
}

void counting_clear(struct counting *counting)
{
	for (int seat = 0; seat < SEATS; seat++)
		text_clear(&counting->ids[seat]);
	text_clear(&counting->candidates);
	seats_free(counting->seats);
}
