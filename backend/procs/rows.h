/* Builds the rows of a process table from the cache, with the values that take no perf counter. */
#pragma once

#include "backend/procs/process_cache.h"

/* What a row stands for: a cgroup, a process, or one thread of a process. */
struct row_origin {
	struct cgroup *cgroup;
	struct task *process;
	struct task *thread;
};

/* Initialize this by setting `cache` and `machine`, and zeroing the rest. */
struct rows {
	struct process_cache *cache;
	const struct machine *machine;
	struct process_table *processes;
	struct row_origin *origins; /* one per row of the table; the caller frees the array */
	size_t capacity;
};

/* Replaces the rows of `processes` with those that its filter chooses. */
void rows_make(struct rows *rows, struct process_table *processes);

/* Replaces the rows of `processes` with those of a table of the busiest. It leaves no origins. */
void rows_make_busiest(struct rows *rows, struct process_table *processes);

/* Returns the bit, in a row's `sockets`, of the socket on which the task last ran. */
uint64_t task_socket(const struct task *task, const struct machine *machine);
