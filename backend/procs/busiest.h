/*
 * A table of the busiest holds the processes that used the most CPU time, busiest first, and then
 * the cgroups, whose `pid` is 0. It has only the values that take no perf counter, so it is cheap
 * enough to make at every interval. Recordings and reports use it.
 */
#pragma once

#include "backend/procs/process_table.h"

enum { BUSIEST_ROWS = 16 }; /* the most rows of each of the two kinds */

/* Empties a table and makes it a table of the busiest, with the totals and time of `like`. */
void busiest_begin(struct process_table *table, const struct process_table *like);

/* Sorts any table of processes and cgroups into that order, and keeps `limit` rows of each kind. */
void busiest_trim(struct process_table *table, size_t limit);

/* Copies the rows that `filter` chooses, or every row if it is NULL. There are no threads. */
void busiest_select(struct process_table *to, const struct process_table *from,
		    const struct scan_filter *filter);

/* This adds up tables over time. A zeroed one is empty. */
struct busiest_sum {
	struct process_table table; /* Its rates are multiplied by their seconds. */
	double seconds;
};

/* Adds a table that covers `seconds`. A table whose `number` is 0 adds nothing. */
void busiest_add(struct busiest_sum *sum, const struct process_table *table, double seconds);

/*
 * Fills `mean` with the mean rates and the latest sizes, and empties the sum. A row counts as idle
 * while it was not among the busiest, so its mean is a lower bound.
 */
void busiest_mean(struct busiest_sum *sum, struct process_table *mean);
