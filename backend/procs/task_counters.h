/*
 * Counts the threads behind the rows of the process table. It runs the same collector and formulas
 * as -p does, on a machine that has one target for each row that can be counted.
 */
#pragma once

#include "backend/plan/planner.h"
#include "backend/procs/process_table.h"

enum { COUNTED_ROWS = SCAN_BUSIEST + SCAN_VISIBLE_LIMIT };

struct task_counters;

/* `kernel` and `platform` must outlive the result. */
struct task_counters *task_counters_new(struct kernel *kernel, const struct platform *platform,
					struct machine *machine, const struct scope *scope);
void task_counters_free(struct task_counters *counters);

/* Returns how many threads can be counted within the budget of descriptors. */
size_t task_counters_thread_limit(struct task_counters *counters);

/* Counts these threads from now on. A thread that stays with its target keeps its counters. */
void task_counters_assign(struct task_counters *counters,
			  const struct thread_list threads[COUNTED_ROWS]);

/* Reads the counters, which ends an interval. */
void task_counters_read(struct task_counters *counters);

/* Returns a target's value for the last interval. */
struct value task_counters_value(struct task_counters *counters, int target,
				 enum process_field field);

/* Fills in the table's fields about descriptors, missing metrics and open errors. */
void task_counters_describe(const struct task_counters *counters, struct process_table *table);

/* Says whether FIELD_REMOTE and FIELD_HITM are counted, from the next task_counters_assign(). */
void task_counters_want_load_sources(struct task_counters *counters, bool wanted);
