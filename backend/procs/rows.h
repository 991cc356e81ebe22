/* Lists a population as the rows of a census, with the figures that need no counter. */
#pragma once

#include "backend/procs/process_cache.h"

/* What a row stands for: a cgroup, a process, or one thread of a process. */
struct origin {
	struct cgroup *cgroup;
	struct task *process;
	struct task *thread;
};

/* Set `cache` and `machine`, and zero the rest. */
struct rows {
	struct process_cache *cache;
	const struct machine *machine;
	struct process_table *processes;
	struct origin *origins; /* one for each of its rows; the owner frees them */
	size_t capacity;
};

/* Replaces the rows of `processes` with those of its subject. */
void rows_make(struct rows *rows, struct process_table *processes);

/* The bit of a row's `sockets` for where the task last ran. */
uint64_t task_socket(const struct task *task, const struct machine *machine);
