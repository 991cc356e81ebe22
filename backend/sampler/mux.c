#include "backend/sampler/mux.h"

#include <sys/param.h>

#include "backend/base/clock.h"

#define LEAST_TURN_NS (10 * NS_PER_MS)

/* A long interval goes round many times, so that each group sees all parts of it. */
#define ROUND_NS (2 * NS_PER_S)

void mux_init(struct mux *turns, const struct plan *plan)
{
	bool known[MUX_SLOT_LIMIT + 1] = { [1] = true };

	*turns = (struct mux){ 0 };
	for (size_t i = 0; i < plan->group_count; i++) {
		int slices = plan->groups[i].slices;

		if (!known[slices])
			turns->schedules[turns->count++] =
				(struct mux_schedule){ .slices = slices, .position = -1 };
		known[slices] = true;
	}
}

int64_t mux_least_interval_ns(const struct mux *turns)
{
	int slices = 1;

	for (size_t i = 0; i < turns->count; i++)
		slices = MAX(slices, turns->schedules[i].slices);
	return slices * LEAST_TURN_NS;
}

/*
 * Every other round runs backwards. That saves a switch between rounds, and evens out a load that
 * rises or falls. A thread that wakes late stretches the interval rather than skip a turn.
 */
static void step(struct mux *turns, struct mux_schedule *schedule, int64_t now_ns)
{
	int64_t slice = ++schedule->position % schedule->slices;

	if (schedule->steps >= schedule->slices && schedule->position / schedule->slices % 2)
		slice = schedule->slices - 1 - slice;
	turns->slices[schedule->slices] = (uint8_t)slice;
	schedule->due_ns = turns->start_ns + turns->length_ns / schedule->steps * ++schedule->taken;
	if (schedule->due_ns < now_ns + LEAST_TURN_NS / 2)
		schedule->due_ns = now_ns + LEAST_TURN_NS;
}

void mux_begin_interval(struct mux *turns, int64_t start_ns, int64_t length_ns)
{
	turns->start_ns = start_ns;
	turns->length_ns = length_ns;
	for (struct mux_schedule *schedule = turns->schedules;
	     schedule < turns->schedules + turns->count; schedule++) {
		schedule->steps = MIN(schedule->slices * MAX(length_ns / ROUND_NS, 1),
				      MAX(length_ns / LEAST_TURN_NS, 1));
		schedule->taken = 0;
		/* A whole round starts at its first slice, even after one that was cut short. */
		while (schedule->steps >= schedule->slices &&
		       (schedule->position + 1) % schedule->slices != 0)
			schedule->position++;
		step(turns, schedule, start_ns);
	}
}

int64_t mux_deadline_ns(const struct mux *turns)
{
	int64_t next_step_ns = INT64_MAX;
	int64_t end_ns = turns->start_ns + turns->length_ns;

	for (const struct mux_schedule *schedule = turns->schedules;
	     schedule < turns->schedules + turns->count; schedule++) {
		if (schedule->taken < schedule->steps)
			next_step_ns = MIN(next_step_ns, schedule->due_ns);
		end_ns = MAX(end_ns, schedule->due_ns);
	}
	return MIN(next_step_ns, end_ns);
}

bool mux_advance(struct mux *turns, int64_t now_ns)
{
	for (struct mux_schedule *schedule = turns->schedules;
	     schedule < turns->schedules + turns->count; schedule++)
		if (schedule->taken < schedule->steps && schedule->due_ns <= now_ns)
			step(turns, schedule, now_ns);
	return mux_deadline_ns(turns) <= now_ns;
}
