/* When the boxes that take turns move on, and when an interval ends. */
#pragma once

#include "backend/plan/plan.h"

/* All the boxes that divide the time into the same number of slices move together. */
struct mux_schedule {
	int slices;
	int64_t steps;	  /* that it makes in this interval */
	int64_t taken;	  /* of those */
	int64_t position; /* steps made since the plan began */
	int64_t due_ns;	  /* the end of its current step */
};

struct mux {
	struct mux_schedule schedules[MUX_SLOT_LIMIT];
	size_t count;
	int64_t start_ns;
	int64_t length_ns;
	uint8_t slices[MUX_SLOT_LIMIT + 1]; /* the current one, by the number of slices */
};

void mux_init(struct mux *turns, const struct plan *plan);

/* The shortest interval in which every group has its turn. */
int64_t mux_least_interval_ns(const struct mux *turns);

void mux_begin_interval(struct mux *turns, int64_t start_ns, int64_t length_ns);

/* When mux_advance() next has something to do. */
int64_t mux_deadline_ns(const struct mux *turns);

/* Makes the steps that are due. True if the interval is over. */
bool mux_advance(struct mux *turns, int64_t now_ns);
