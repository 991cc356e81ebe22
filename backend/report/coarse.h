/*
 * This joins a recording's intervals into longer ones. Counts are cumulative, so a second model
 * that sees only some of the snapshots has exactly the values of a run at the longer interval.
 */
#pragma once

#include "backend/monitor/monitor.h"
#include "backend/procs/busiest.h"

/* Callers may read the first three fields, which describe the latest long interval. */
struct coarse {
	struct model *model;
	struct findings *findings;
	struct process_table processes;

	const struct monitor *monitor;
	int64_t interval_ns;
	int64_t due_ns;	      /* when the current long interval ends, on the monotonic clock */
	struct snapshot held; /* the last snapshot, if the model has not seen it */
	bool holding;
	struct busiest_sum process_sum;
};

struct coarse *coarse_new(const struct monitor *monitor, int64_t interval_ns);
void coarse_free(struct coarse *coarse);

/*
 * Takes each of the monitor's events, and returns true if one ends a long interval. A new plan or
 * the end of the recording ends it early, so that no time is lost.
 */
bool coarse_update(struct coarse *coarse, enum monitor_event event);
