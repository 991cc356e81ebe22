/* This finds the process that accounts for most of a metric, so that a finding can name it. */
#pragma once

#include "backend/machine/place.h"
#include "backend/procs/process_table.h"

struct leading_process {
	const struct process_row *row; /* NULL if no process has more than half */
	double share;		       /* of what all the counted processes have */
	const char *of;		       /* what that is a share of, such as "memory reads" */
};

/* Returns whether the counters of a process say anything about `metric`. */
bool culprit_is_knowable(const char *metric);

/* Looks among all processes, or among those that run on the socket of `place` where that matters.
 */
struct leading_process culprit_find(const struct process_table *processes, const char *metric,
				    const struct place *place);
