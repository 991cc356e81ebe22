#include "backend/sampler/mux.h"

#include <sys/param.h>

#include "backend/base/clock.h"

#define MIN_SLOT_NS (10 * NS_PER_MS)

/* A long interval repeats the slots this often, so that each group samples all parts of it. */
#define ROUND_NS (2 * NS_PER_S)

/* A round lasts this many times as long as its switches. That leaves a margin below 1%. */
enum { ROUND_PER_SWITCH_TIME = 110 };

void mux_init(struct mux *mux, const struct plan *plan)
{
	bool known[MUX_SLOT_LIMIT + 1] = { [1] = true };

	*mux = (struct mux){ .min_interval_ns = MIN_SLOT_NS };
	for (size_t i = 0; i < plan->group_count; i++) {
		const struct cpu *cpu = machine_cpu(plan->machine, plan->groups[i].cpu);
		int slots = plan->groups[i].mux_slots;

		if (!known[slots])
			mux->schedules[mux->count++] =
				(struct mux_schedule){ .slots = slots, .position = -1 };
		known[slots] = true;
		mux->min_interval_ns = MAX(mux->min_interval_ns, slots * MIN_SLOT_NS);
		if (plan_group_share(&plan->groups[i]) < 1)
			mux->round_switches += 2;
		mux->disturbs_isolated |= slots > 1 && cpu && cpu->isolated;
	}
}

void mux_set_switch_cost(struct mux *mux, int64_t switch_ns)
{
	mux->min_round_ns = ROUND_PER_SWITCH_TIME * mux->round_switches * switch_ns;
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
	schedule->began_ns = now_ns;
	schedule->due_ns = mux->start_ns + mux->length_ns / schedule->steps * ++schedule->taken;
	if (schedule->due_ns < now_ns + MIN_SLOT_NS / 2)
		schedule->due_ns = now_ns + MIN_SLOT_NS;
}

void mux_begin_interval(struct mux *mux, int64_t start_ns, int64_t length_ns)
{
	/* One round per interval is the fewest that renews every value. */
	int64_t rounds =
		mux->disturbs_isolated ? 1 : MAX(length_ns / MAX(ROUND_NS, mux->min_round_ns), 1);

	mux->start_ns = start_ns;
	mux->length_ns = length_ns;
	for (struct mux_schedule *schedule = mux->schedules; schedule < mux->schedules + mux->count;
	     schedule++) {
		int64_t affordable_ns = mux->min_round_ns / schedule->slots;
		int64_t most = MAX(length_ns / MIN_SLOT_NS, 1);
		int64_t switches = length_ns / MAX(affordable_ns, 1);

		/* A whole round begins in the slot in which the last one ended, so it saves one. */
		if (switches != schedule->slots - 1)
			most = MIN(most, MAX(switches, 1));
		schedule->steps = MIN(schedule->slots * rounds, most);
		schedule->taken = 0;
		/* A slot that must outlast an interval stays on for the whole of the next one. */
		if (affordable_ns > length_ns && start_ns - schedule->began_ns < affordable_ns) {
			schedule->steps = 0;
			schedule->due_ns = start_ns;
			continue;
		}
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
