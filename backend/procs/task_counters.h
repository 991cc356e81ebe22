/*
 * Counters on a changing set of threads. They are grouped into seats, each a task of a private copy
 * of the machine, so that the planner and the formulas that serve -p serve these too.
 */
#pragma once

#include "backend/kernel/kernel.h"
#include "backend/plan/planner.h"
#include "backend/procs/process_table.h"

enum { SEATS = SCAN_BUSIEST + SCAN_VISIBLE_LIMIT };

struct seats;

/* `kernel` and `platform` must outlast it. NULL if the machine cannot be copied. */
struct seats *seats_new(struct kernel *kernel, const struct platform *platform,
			const struct machine *machine, const struct scope *scope);
void seats_free(struct seats *seats);

/* How many threads the budget of descriptors is enough for. */
size_t seats_thread_limit(const struct seats *seats);

/*
 * Counts these threads, a list for each seat, from now on. One that keeps its seat keeps its
 * counters. With NULL it counts none.
 */
void seats_assign(struct seats *seats, const struct thread_list *threads);

/* Ends an interval. */
void seats_read(struct seats *seats);

/* A counted figure, of the last interval. */
struct value seats_value(struct seats *seats, int seat, enum process_field figure);

/* Fills in what a census says of its counters. */
void seats_describe(const struct seats *seats, struct process_table *processes);
