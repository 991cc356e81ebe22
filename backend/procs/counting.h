/* Decides which rows and threads get counters, and gives the rows their counted figures. */
#pragma once

#include "backend/procs/rows.h"
#include "backend/procs/task_counters.h"

/* Set `seats` and `scope`, and zero the rest. */
struct counting {
	struct seats *seats;
	const struct scope *scope;
	uint64_t seated[SEATS]; /* the id of the row in each, or 0 */
	size_t rows[SEATS];	/* its position in the last census */
	uint64_t assigned_at;	/* rises each time that threads are given counters */
	struct text candidates;
	struct text ids[SEATS];
};

/* Call once the rows are made. With `measured`, an interval has passed since the last call. */
void counting_update(struct counting *counting, const struct rows *rows,
		     const struct scan_request *order, bool measured);

/* Closes every counter. */
void counting_stop(struct counting *counting);

void counting_clear(struct counting *counting);
