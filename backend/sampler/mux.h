/* Schedules the multiplexing of groups, and the end of each interval. */
#pragma once

#include "backend/plan/plan.h"

/* All the boxes that multiplex over the same number of slots switch together. */
struct mux_schedule {
	int slots;
	int64_t steps;	  /* number of steps in this interval */
	int64_t taken;	  /* steps taken so far in this interval */
	int64_t position; /* steps taken since the plan began */
	int64_t due_ns;	  /* end of the current step */
	int64_t began_ns; /* start of the current step */
};

struct mux {
	struct mux_schedule schedules[MUX_SLOT_LIMIT];
	size_t count;
	int64_t start_ns;
	int64_t length_ns;
	int64_t min_interval_ns; /* the shortest interval in which every group gets to count */
	int64_t round_switches;	 /* enables and disables in one round of every box's slots */
	int64_t min_round_ns;	 /* the shortest round whose switches stay within their budget */
	bool disturbs_isolated;	 /* switching some group interrupts an isolated CPU */
	uint8_t slots[MUX_SLOT_LIMIT + 1]; /* the current slot, indexed by the number of slots */
};

void mux_init(struct mux *mux, const struct plan *plan);

/*
 * Lengthens the rounds of later intervals, so that switches of this CPU time each take under 1% of
 * one CPU. A round may then span several intervals.
 */
void mux_set_switch_cost(struct mux *mux, int64_t switch_ns);

void mux_begin_interval(struct mux *mux, int64_t start_ns, int64_t length_ns);

/* Returns the time at which mux_advance() next has something to do. */
int64_t mux_deadline_ns(const struct mux *mux);

/* Takes the steps that are due. Returns true if the interval is over. */
bool mux_advance(struct mux *mux, int64_t now_ns);
