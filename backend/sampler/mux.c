#include "backend/sampler/mux.h"

#include <sys/param.h>

#include "backend/base/clock.h"

#define MIN_SLOT_NS (10 * NS_PER_MS)

/* A long interval repeats the slots this often, so that each group samples all parts of it. */
#define ROUND_NS (2 * NS_PER_S)

void mux_init(struct mux *mux, const struct plan *plan)
{
	bool known[MUX_SLOT_LIMIT + 1] = { [1] = true };

	*mux = (struct mux){ .min_interval_ns = MIN_SLOT_NS };
	for (size_t i = 0; i < plan->group_count; i++) {
		int slots = plan->groups[i].mux_slots;

		if (!known[slots])
			mux->schedules[mux->count++] =
				(struct mux_schedule){ .slots = slots, .position = -1 };
		known[slots] = true;
		mux->min_interval_ns = MAX(mux->min_interval_ns, slots * MIN_SLOT_NS);
	}
}

/*
 * Every other round runs backwards. That saves a switch between rounds, and evens out a load that
 * rises or falls. If the thread wakes late, the interval is stretched so that no slot is skipped.
 */
static void step(struct mux *mux, struct mux_schedule *schedule, int64_t now_ns)
{
	int64_t slot = ++schedule->position % schedule->slots;

	if (schedule->steps >= schedule->slots && schedule->position / schedule->slots % 2)
		slot = schedule->slots - 1 - slot;
	mux->slots[schedule->slots] = (uint8_t)slot;
	schedule->due_ns = mux->start_ns + mux->length_ns / schedule->steps * ++schedule->taken;
	if (schedule->due_ns < now_ns + MIN_SLOT_NS / 2)
		schedule->due_ns = now_ns + MIN_SLOT_NS;
}

void mux_begin_interval(struct mux *mux, int64_t start_ns, int64_t length_ns)
{
	mux->start_ns = start_ns;
	mux->length_ns = length_ns;
	for (struct mux_schedule *schedule = mux->schedules; schedule < mux->schedules + mux->count;
	     schedule++) {
		schedule->steps = MIN(schedule->slots * MAX(length_ns / ROUND_NS, 1),
				      MAX(length_ns / MIN_SLOT_NS, 1));
		schedule->taken = 0;
		/* A full round starts at slot 0, even if the previous round was cut short. */
		while (schedule->steps >= schedule->slots &&
		       (schedule->position + 1) % schedule->slots != 0)
			schedule->position++;
		step(mux, schedule, start_ns);
	}
}

int64_t mux_deadline_ns(const struct mux *mux)
{
	int64_t next_step_ns = INT64_MAX;
	int64_t end_ns = mux->start_ns + mux->length_ns;

	for (const struct mux_schedule *schedule = mux->schedules;
	     schedule < mux->schedules + mux->count; schedule++) {
		if (schedule->taken < schedule->steps)
			next_step_ns = MIN(next_step_ns, schedule->due_ns);
		end_ns = MAX(end_ns, schedule->due_ns);
	}
	return MIN(next_step_ns, end_ns);
}

bool mux_advance(struct mux *mux, int64_t now_ns)
{
	for (struct mux_schedule *schedule = mux->schedules; schedule < mux->schedules + mux->count;
	     schedule++)
		if (schedule->taken < schedule->steps && schedule->due_ns <= now_ns)
			step(mux, schedule, now_ns);
	return mux_deadline_ns(mux) <= now_ns;
}
