/* Decides which rows and threads get counters, and fills in the rows' counted values. */
#pragma once

#include "backend/procs/rows.h"
#include "backend/procs/task_counters.h"

/* Initialize this by setting `counters` and `scope`, and zeroing the rest. */
struct counting {
	struct task_counters *counters;
	const struct scope *scope;
	uint64_t row_ids[COUNTED_ROWS]; /* per target, the id of its row, or 0 if it is free */
	size_t rows[COUNTED_ROWS];	/* per target, the index of its row in the last table */
	bool ipc_only[COUNTED_ROWS];	/* per target, its row switches too often for more */
	uint64_t assigned_at;		/* number of times that threads have been assigned */
	struct text candidates;		/* reused buffer of struct candidate */
	struct text ids[COUNTED_ROWS];	/* per target, a reused buffer of thread ids */
};

/* Call this after rows_make(). `measured` says that an interval has passed since the last call. */
void counting_update(struct counting *counting, const struct rows *rows,
		     const struct scan_request *request, bool measured);

/* Closes every counter. */
void counting_stop(struct counting *counting);
void counting_clear(struct counting *counting);
